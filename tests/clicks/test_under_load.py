"""Many participants at once on the real server, on both deployments."""

from concurrent.futures import ThreadPoolExecutor

from tests.harness.crowd import Crowd, open_study
from tests.harness.programs import free_port, wait_until
from tests.samples import photos, write_files


def test_simultaneous_arrivals_share_no_place_and_a_killed_server_loses_no_click(deployment, tmp_path):
    deployment.run("import", write_files(tmp_path / "photos", photos(20)), "--name", "photos")
    server = deployment.serve("--no-workers")
    # A second server on the same database, so that only the database's own locks keep arrivals apart.
    deployment.start("serve", "--port", other_port := free_port(), "--no-workers")

    _, path = open_study(deployment, name="Places", batch_size=5, target_clicks=100)
    crowds = [Crowd(port, path, dropout=0) for port in (deployment.port, other_port)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda crowd: crowd.arrive(20, at_once=20), crowds))
    assert deployment.sql("SELECT DISTINCT valid, taken FROM clicks_stimulus") == [(10, 10)]

    crowd = Crowd(deployment.port, open_study(deployment, name="Killed", target="confidence")[1])
    with ThreadPoolExecutor() as pool:
        arriving = pool.submit(crowd.arrive, 80, 10)
        wait_until(lambda: len(crowd.acknowledged) > 50)
        deployment.kill(server)
        assert not arriving.done()
        deployment.serve("--no-workers")
        arriving.result()
    assert not any(each.server_errors for each in (*crowds, crowd))
    assert crowd.audit(deployment) == {"lost": 0, "duplicated": 0}
    assert deployment.sql("SELECT SUM(valid) FROM clicks_stimulus") == [(200 + len(crowd.acknowledged),)]
    assert deployment.sql("SELECT COUNT(*) FROM clicks_participation") == [(120,)]
    assert deployment.api("GET", "studies/2").json()["progress"]["began"] == 80
