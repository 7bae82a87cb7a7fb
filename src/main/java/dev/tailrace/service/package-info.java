/// The features of one running service, put together for its fronts.
@NullMarked
package dev.tailrace.service;

import org.jspecify.annotations.NullMarked;
