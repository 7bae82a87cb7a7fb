package dev.tailrace.service;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.FormData;
import com.microsoft.playwright.options.RequestOptions;
import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/// The console in Chromium. Screenshots of each page go to `target/console`.
class ConsoleIT extends ServiceScenario {
  private static final String HOSTILE = "<img src=x onerror=alert(1)>{x}&amp;'";
  private static final String NAME = TableName.quote(HOSTILE);
  private static final List<String> PAGES =
      List.of("", "streams", "tasks", "dead-letters", "errors");

  /// Dialogs, scripts' errors, breaches of the security policy, and requests to other origins.
  private final List<String> mishaps = new CopyOnWriteArrayList<>();

  private Page page;
  private TailraceProcess service;

  @BeforeEach
  void openChromium() {
    Optional<Path> chromium = Machine.program("chromium");
    Assumptions.assumeTrue(
        chromium.isPresent(), "Left out: the browser tests need chromium on the PATH.");
    Browser browser =
        own(Playwright.create(
                new Playwright.CreateOptions()
                    .setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1"))))
            .chromium()
            .launch(new BrowserType.LaunchOptions().setExecutablePath(chromium.orElseThrow()));
    PlaywrightAssertions.setDefaultAssertionTimeout(60_000);
    page = browser.newPage();
    page.onDialog(dialog -> {
      mishaps.add(dialog.message());
      dialog.dismiss();
    });
    page.onPageError(mishaps::add);
    page.onConsoleMessage(message -> {
      if (message.text().contains("Content Security Policy")) {
        mishaps.add(message.text());
      }
    });
    page.onRequest(request -> {
      if (!request.url().startsWith(service.address() + "/") || request.url().endsWith("/x")) {
        mishaps.add(request.url());
      }
    });
  }

  @Test
  void signsInByKeyboardAndShowsEachEmptyPageInBothThemes() {
    service = serve("");
    for (String path : PAGES) {
      Assertions.assertThat(visit(path)).isEqualTo(401);
    }
    photograph("sign-in");
    typeToken("wrong");
    assertThat(page.locator("[role=alert]")).hasText("That is not the token.");
    typeToken(TailraceProcess.TOKEN);
    assertThat(page.locator("h1")).hasText("Errors");
    Assertions.assertThat(page.context().cookies().getFirst().httpOnly).isTrue();
    Assertions.assertThat(page.request().get(service.address() + "/api/v1/groups").status())
        .isEqualTo(401);

    for (String path : PAGES) {
      visit(path);
      assertThat(page.locator(".empty")).containsText("No ");
      photograph("empty-" + path);
    }
    Stream.of("Tab", "Tab", "Tab", "Tab", "Enter").forEach(page.keyboard()::press);
    assertThat(page.locator("h1")).hasText("Streams");

    assertThat(page.locator("body")).hasCSS("background-color", "rgb(244, 246, 247)");
    page.locator("#theme").press("Enter");
    page.reload();
    assertThat(page.locator("body")).hasCSS("background-color", "rgb(13, 20, 23)");

    Assertions.assertThat(visit("groups/nothing")).isEqualTo(404);
    visit("");
    page.locator("#sign-out").press("Enter");
    assertThat(page.locator("#token")).isVisible();
    Assertions.assertThat(mishaps).isEmpty();
  }

  @Test
  void showsHostileTextAsTextAndCarriesOutEachAction() {
    var refusing = new AtomicBoolean();
    var accepted = new AtomicInteger();
    HttpSink sink =
        own(
            new HttpSink(request -> {
              accepted.addAndGet(refusing.get() ? 0 : 1);
              request.answer(refusing.get() ? 400 : 202);
            }));
    db.execute(
        "CREATE TABLE %s (id text PRIMARY KEY, %1$s text, card text); INSERT INTO %1$s VALUES ('0')"
            .formatted(NAME));
    service =
        serve(
            TailraceProcess.oneGroup(
                "'public.*'",
                sink.url("/"),
                "on-refusal: dead-letter",
                "snapshot: true",
                "table-options: {'public.*': {exclude: [card]}}"));
    page.navigate(service.address() + "/#token=" + TailraceProcess.TOKEN);
    page.locator("#group-orders").click();
    assertThat(page.locator("main")).containsText("done");
    Assertions.assertThat(page.url()).doesNotContain("token");

    String value = Sql.literal(HOSTILE);
    db.execute(
        "INSERT INTO %s VALUES ('1', 'plain', '4111')".formatted(NAME),
        "UPDATE %s SET %1$s = %s WHERE id = '1'".formatted(NAME, value));
    assertThat(page.locator(".changed dt")).hasText(HOSTILE);
    assertThat(page.locator(".changed del")).hasText("plain");
    assertThat(page.locator(".changed ins")).hasText(HOSTILE);
    assertThat(page.locator(".tail")).not().containsText("4111");
    assertThat(page.locator(".chart polyline").first())
        .hasAttribute("points", Pattern.compile(",(?!100\\.00)\\d"));
    photograph("full-group");

    Locator control = page.locator("#control-orders");
    control.press("Enter");
    assertThat(control).hasText("Resume");
    control.focus();
    db.execute("INSERT INTO %s VALUES ('2' || %s), ('3'), ('4')".formatted(NAME, value));
    assertThat(page.locator(".totals p").nth(1)).containsText(Pattern.compile("Backlog3 "));
    assertThat(control).isFocused();
    Assertions.assertThat(
            page.request()
                .post(
                    service.address() + "/groups/orders/resume",
                    RequestOptions.create().setForm(FormData.create().set("key", "guess")))
                .status())
        .isEqualTo(403);
    refusing.set(true);
    visit("");
    photograph("full-overview");
    control.click();
    assertThat(control).hasText("Pause");

    visit("dead-letters");
    assertThat(page.locator("tbody tr")).hasCount(3);
    assertThat(page.locator("tbody")).containsText(HOSTILE);
    photograph("full-dead-letters");
    refusing.set(false);
    int before = accepted.get();
    page.locator("tbody button").first().click();
    assertThat(page.locator("tbody tr")).hasCount(2);
    page.locator("#replay-all-orders").click();
    assertThat(page.locator(".empty")).isVisible();
    service.awaitUntil("the replays", () -> accepted.get() == before + 3);

    SqlCalls.run(
        service,
        """
        CREATE SCHEMA %1$s; CREATE STREAM %1$s.%1$s ON TABLE public.%1$s;
        CREATE TASK %1$s AS SELECT 1; CREATE TASK child AFTER %1$s AS SELECT %2$s::text::int; ALTER TASK child RESUME
        """
            .formatted(NAME, value));
    visit("streams");
    assertThat(page.locator("tbody th")).hasText(NAME + "." + NAME);
    photograph("full-streams");

    visit("tasks");
    assertThat(page.locator(".graph > path")).hasCount(1);
    page.getByText("Run now").click();
    assertThat(page.locator("tbody")).containsText("integer: \"" + HOSTILE);
    photograph("full-tasks");
    page.locator(".graph a").last().press("Enter");
    assertThat(page.locator("pre")).containsText("<img src=x");
    assertThat(page.locator("tbody .badge")).hasText("failed");
    photograph("full-task");

    visit("errors");
    assertThat(page.locator("tbody")).containsText(HOSTILE);
    photograph("full-errors");
    service.close();
    assertThat(page.locator("#offline")).containsText("does not answer");
    Assertions.assertThat(mishaps).isEmpty();
  }

  private int visit(String path) {
    return page.navigate(service.address() + "/" + path).status();
  }

  private void typeToken(String token) {
    assertThat(page.locator("#token")).isFocused();
    page.keyboard().type(token);
    page.keyboard().press("Enter");
  }

  private void photograph(String name) {
    page.screenshot(
        new Page.ScreenshotOptions()
            .setFullPage(true)
            .setPath(Path.of("target/console", name + ".png")));
  }
}
