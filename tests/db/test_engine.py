from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic import command

from spanwerk.db.engine import alembic_config, close_database, open_database
from spanwerk.errors import SpanwerkError
from spanwerk.settings import Settings
from tests.support import run_command


def test_the_migrations_build_the_tables_that_the_code_declares(database_url):
    database = open_database(Settings(database_url=database_url))
    with database() as session:
        command.check(alembic_config(session.connection()))
    close_database(database)


def test_processes_that_start_at_once_all_migrate(database_url):
    env = {"SPANWERK_DATABASE_URL": database_url}
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: run_command("token", env=env), range(3)))
    assert [result.returncode for result in results] == [0, 0, 0], "".join(r.stderr for r in results)


def test_a_database_from_a_later_release_is_left_alone(database_url):
    settings = Settings(database_url=database_url)
    database = open_database(settings)
    with database.begin() as session:
        session.connection().exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    close_database(database)
    with pytest.raises(SpanwerkError, match="later Spanwerk"):
        open_database(settings)


@pytest.mark.parametrize("url", ["mysql://host/name", "nonsense", "sqlite://"])
def test_an_unusable_url_names_the_setting(url):
    with pytest.raises(SpanwerkError, match="SPANWERK_DATABASE_URL"):
        open_database(Settings(database_url=url))
