from playwright.sync_api import expect


def test_the_link_signs_in_once_and_leaves_the_address(page, server):
    link = f"{server.url}/#sign-in={server.service.keys.create_link()}"
    page.goto(link)
    expect(page.get_by_role("navigation")).to_be_visible()
    assert "sign-in" not in page.url

    page.reload()
    expect(page.get_by_text("Nobody is enrolled yet")).to_be_visible()

    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.goto(link)
    expect(page.get_by_role("alert")).to_be_visible()
    expect(page.get_by_role("navigation")).to_be_hidden()


def test_a_client_key_only_tries_and_is_not_kept_in_the_browser(page, server):
    key = server.key("client")
    page.goto(f"{server.url}/#people")
    page.get_by_label("Or paste a key").fill(f" {key} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Try it")).to_be_visible()
    expect(page.get_by_role("navigation")).to_be_hidden()
    assert key not in str(page.context.storage_state())


def test_an_ended_session_returns_to_the_form(page, sign_in):
    sign_in("People")
    expect(page.get_by_text("Nobody enrolled")).to_be_visible()
    page.context.clear_cookies()
    page.get_by_role("link", name="Attempts").click()
    expect(page.get_by_role("alert")).to_contain_text("The session has ended")
