from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

from hmmgenome.report.server import listen


def get(server, path, **headers):
    with closing(HTTPConnection(urlsplit(server).netloc, timeout=30)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read()


def test_ranges_are_served(server, results):
    answer = get(server, f"/{quote(results.name)}/genome.fa", Range="bytes=100-199")
    assert answer == (206, (results / "genome.fa").read_bytes()[100:200])


def test_nothing_outside_the_folder_is_served(server, results):
    outside = results.parents[1] / "in.fa"
    (results.parent / "link.fa").symlink_to(outside)
    for path in ["/../in.fa", "/%2e%2e/in.fa", f"/{outside}", "/link.fa"]:
        assert get(server, path)[0] == 404


def test_only_this_machine_is_answered(server):
    assert get(server, "/")[0] == 200
    assert get(server, "/", Host="elsewhere.invalid")[0] == 400
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"
