import pytest

from foveal.platform import throttling
from tests.clicks.crowd import Visitor


def admitted(study, count, **headers):
    return sum("trials" in Visitor(study, **headers).join() for _ in range(count))


def test_a_classroom_gets_in_and_a_script_behind_it_does_not_use_up_the_places(open_study):
    study = open_study()
    first = Visitor(study, REMOTE_ADDR="198.51.100.7")
    batch = first.join()
    assert admitted(study, 130, REMOTE_ADDR="198.51.100.7") == 99
    assert "your network" in Visitor(study, REMOTE_ADDR="198.51.100.7").join()["error"]
    assert first.join() == batch
    assert first.finish()["code"]
    assert admitted(study, 1, REMOTE_ADDR="198.51.100.8") == 1
    assert "198.51" not in str(list(study.participations.values()))


def test_the_allowance_comes_back_over_a_day(open_study, monkeypatch):
    study = open_study(batches_per_network=4)
    assert admitted(study, 6) == 4
    later = throttling.time.monotonic() + 13 * 3600
    monkeypatch.setattr(throttling.time, "monotonic", lambda: later)
    assert admitted(study, 6) == 2


def test_one_ipv6_subscriber_is_one_network(open_study):
    study = open_study(batches_per_network=2)
    assert [admitted(study, 1, REMOTE_ADDR=f"2001:db8::{host}") for host in range(1, 4)] == [1, 1, 0]
    assert admitted(study, 1, REMOTE_ADDR="2001:db8:0:1::1") == 1


@pytest.mark.parametrize(
    ("site", "header", "expected"),
    [
        pytest.param("https://lab.example", "198.51.100.{}", 3, id="people behind our proxy"),
        pytest.param("https://lab.example", "198.51.100.{}, 203.0.113.9", 1, id="a made-up header, through the proxy"),
        pytest.param("", "198.51.100.{}", 1, id="a made-up header, with no proxy"),
    ],
)
def test_only_our_own_proxy_says_where_someone_comes_from(open_study, settings, site, header, expected):
    settings.PUBLIC_URL = site
    study = open_study(batches_per_network=1)
    assert sum(admitted(study, 1, HTTP_X_FORWARDED_FOR=header.format(host)) for host in range(3)) == expected
