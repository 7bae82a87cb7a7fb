/// Tokens from the clouds' own libraries, each of which loads only when its first token is asked
/// for.
@NullMarked
package dev.tailrace.cloud;

import org.jspecify.annotations.NullMarked;
