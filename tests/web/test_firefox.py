"""The main paths in Firefox, which Playwright can drive only in a build of its own."""

import shutil

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.web.support import ACTOR, EMPTY_ROOM, add_door, logged, poses


class Firefox:
    def __init__(self, driver):
        self.driver = driver
        self.wait = WebDriverWait(driver, 120, 0.2, [WebDriverException])

    def see(self, words):
        self.wait.until(lambda driver: words in driver.find_element(By.TAG_NAME, "body").text, words)

    def press(self, words):
        path = f"(//*[self::button or self::a][starts-with(., '{words}')][not(@disabled)])[last()]"
        self.wait.until(lambda driver: driver.find_element(By.XPATH, path).click() is None, words)

    def field(self, selector):
        return self.wait.until(lambda driver: driver.find_element(By.CSS_SELECTOR, selector), selector)

    def act(self, *photos):
        script = f"if (!window.act) {{ {ACTOR.read_text()} }}; return act(arguments[0])"
        self.driver.execute_script(script, poses(*photos))


@pytest.fixture
def firefox():
    browser, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (browser and driver):
        pytest.skip("put Firefox and geckodriver on PATH to test the web page in Firefox")
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    options.add_argument("--headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    options.set_preference("media.navigator.streams.fake", True)
    options.set_preference("media.navigator.permission.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as session:
        yield Firefox(session)


def test_enroll_try_look_up_and_run_a_kiosk(firefox, server, admin, grace, head_turn):
    firefox.driver.get(f"{server.url}/#sign-in={server.key('admin')}")
    firefox.press("Enroll someone")
    firefox.act(*head_turn(person=11, series=1))
    firefox.field("#name").send_keys("Eleven")
    firefox.field("[type=checkbox]").click()
    firefox.press("Start camera")
    firefox.see("is covered")
    firefox.press("Save")
    firefox.see("photos of Eleven")

    firefox.press("Try it")
    firefox.see("See who sidelight recognises")
    firefox.field("[type=file]").send_keys(str(grace))
    firefox.see("Not recognised")

    firefox.press("People")
    firefox.press("Eleven")
    firefox.press("Suspend")
    firefox.press("End suspension")
    firefox.press("Close")

    add_door(admin, "Eleven", liveness="off")
    firefox.press("Doors")
    firefox.press("Pair a tablet")
    firefox.press("Show the code")
    firefox.driver.get(firefox.field("[aria-label=Link]").get_property("value"))
    firefox.see("Look at the camera")
    # Firefox's own fake camera shows no face. The kiosk takes the actor's when it has to start one again.
    firefox.act(head_turn(person=11, series=2)[0])
    firefox.driver.execute_script("document.querySelector('video').srcObject.getTracks()[0].stop()")
    firefox.see("Welcome, Eleven")
    firefox.act(EMPTY_ROOM)
    firefox.see("Look at the camera")
    assert logged(admin) == [("Eleven", "match")]
