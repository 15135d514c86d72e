import multiprocessing

import pytest
from PIL import ImageEnhance, ImageOps

from sidelight import Gallery
from sidelight.engines import load_engine
from tests.pictures import rgb, side_by_side
from tests.postgres import empty_database, run_sql, server_url


@pytest.fixture(scope="session")
def postgres_database():
    with empty_database(server_url()) as url:
        run_sql(url, "CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        run_sql(url, f"ALTER DATABASE {url.rpartition('/')[2]} SET search_path = public, extensions")
        yield url


@pytest.fixture
def postgres(postgres_database):
    run_sql(postgres_database, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    return postgres_database


@pytest.fixture
def file(tmp_path):
    return tmp_path / "gallery.db"


@pytest.fixture(params=["file", "postgres"])
def location(request):
    """Somewhere with no gallery yet, in each database."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def gallery(location):
    with Gallery(location) as opened:
        yield opened


@pytest.fixture
def team(gallery, hopper, collins):
    gallery.enroll("grace", hopper[:2], consent="form 7")
    gallery.enroll("eileen", collins[0])
    return gallery


def _views(path):
    picture = rgb(path)
    views = [
        picture,
        ImageOps.mirror(picture),
        ImageEnhance.Brightness(picture).enhance(0.7),
        picture.rotate(9),
    ]
    return [load_engine("sface").find_main(view) for view in views]


@pytest.fixture(scope="session")
def hopper(grace):
    """Four different samples of one person."""
    return _views(grace)


@pytest.fixture(scope="session")
def collins(eileen):
    return _views(eileen)


@pytest.fixture(scope="session")
def both(grace, eileen):
    return side_by_side(rgb(grace), rgb(eileen).crop((80, 0, 380, 300)).resize((540, 540)))


@pytest.fixture(scope="session")
def processes():
    """Starts processes that have their imports done already, and no network loaded."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.gallery.workers"])
    return context
