import shlex
import subprocess

from playwright.sync_api import expect

from tests.web.support import button, failing, heading, open_view


def test_the_command_on_the_form_prints_a_link_that_signs_in_once_when_pasted_whole(page, server):
    page.goto(server.url)
    command = page.locator(".command")
    expect(command).to_contain_text("keys link")
    printed = subprocess.run(shlex.split(command.inner_text()), capture_output=True, text=True, check=True)
    link = next(word for word in printed.stdout.split() if "#sign-in=" in word)
    assert link.startswith(server.url)

    page.get_by_label("Or paste a key").fill(link)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()
    expect(page.get_by_label("First steps").get_by_role("link", name="Add a door")).to_be_visible()

    button(page, "Sign out").click()
    expect(heading(page, "Sign in")).to_be_visible()
    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("used or expired")
    expect(page.get_by_role("navigation")).to_be_hidden()
    assert "sign-in" not in page.url


def test_a_client_key_only_tries_and_is_not_kept_in_the_browser(page, server):
    key = server.key("client")
    page.goto(f"{server.url}/#people")
    page.get_by_label("Or paste a key").fill(f" {key} ")
    page.keyboard.press("Enter")
    expect(heading(page, "Try it")).to_be_visible()
    expect(page.get_by_role("navigation")).to_be_hidden()
    assert key not in str([page.context.cookies(), page.evaluate("({ ...localStorage })")])


def test_an_outage_at_load_is_waited_out_and_only_an_ended_session_brings_the_form(page, sign_in):
    sign_in("People")
    with failing(page, "**/v1/session*", 503):
        page.reload()
        expect(heading(page, "Waiting for the server")).to_be_visible()
    page.clock.fast_forward(5000)
    expect(page.get_by_text("Nobody enrolled")).to_be_visible()

    open_view(page, "Doors")
    expect(page.get_by_text("There are no doors yet")).to_be_visible()
    page.context.clear_cookies()
    page.get_by_role("link", name="Attempts").click()
    expect(page.get_by_role("alert")).to_contain_text("The session has ended")
