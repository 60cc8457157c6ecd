"""Runs the real program as `deploy/` says to, with no Docker or Kubernetes. `.ci/deploy` gives it what it needs.

The image's files are put together by the Dockerfile's own command, and the program is started among them alone, as the
manifest's user and with its arguments, variables and mounts.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
import urllib.parse
import urllib.request
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "deploy/Dockerfile").read_text().replace("\\\n", "")
DEPLOYMENT, SERVICE, _ = yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text())
POD = DEPLOYMENT["spec"]["template"]["spec"]
(CONTAINER,) = POD["containers"]
PORTS = {port["name"]: port["containerPort"] for port in CONTAINER["ports"]}
CERTIFICATES = Path(os.environ["CROUPIER_TEST_POSTGRES_DIR"])
DATABASE = urllib.parse.urlsplit(os.environ["CROUPIER_TEST_POSTGRES"])
# Those that deploy/README.md says to make. The database is named, not numbered, so that the image has to look it up.
SECRETS = {
    "croupier-store": {
        "url": f"postgres://{DATABASE.username}@database:{DATABASE.port}/postgres",
        "pgpass": f"*:*:*:*:{DATABASE.password}\n",
    },
    "croupier-tokens": {"tokens": "secret name=gateway\n"},
    "croupier-tls": {
        "tls.crt": (CERTIFICATES / "server.pem").read_text(),
        "tls.key": (CERTIFICATES / "server.key").read_text(),
    },
}


def instructions(name):
    return re.findall(rf"^{name} (.*)$", DOCKERFILE, re.MULTILINE)


def assemble(image):
    command = instructions("RUN")[-1].replace("/src/target/release/croupier", os.environ["CROUPIER_PROGRAM"])
    subprocess.run(command, shell=True, cwd=image, check=True)
    image.chmod(0o755)
    (image / "etc/hosts").write_text("127.0.0.1 database\n")
    volumes = {volume["name"]: volume["secret"] for volume in POD["volumes"]}
    for mount in CONTAINER["volumeMounts"]:
        secret, folder = volumes[mount["name"]], image / mount["mountPath"].lstrip("/")
        folder.mkdir(parents=True)
        for name, text in SECRETS[secret["secretName"]].items():
            (folder / name).write_text(text)
            (folder / name).chmod(secret["defaultMode"])
            os.chown(folder / name, 0, POD["securityContext"]["fsGroup"])


def environment():
    variables = dict(setting.split("=", 1) for setting in instructions("ENV"))
    for variable in CONTAINER["env"]:
        source = variable.get("valueFrom", {}).get("secretKeyRef")
        variables[variable["name"]] = SECRETS[source["name"]][source["key"]] if source else variable["value"]
    return variables


def get(path, port):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}") as page:
        return page.read().decode()


def probe(kind):
    asked = CONTAINER[kind]["httpGet"]
    try:
        return get(asked["path"], PORTS[asked["port"]]) == "ok\n"
    except OSError:
        return False


def start_game(token):
    request = json.dumps({"players": [{"id": "north"}], "golf": {}})
    options = ["-cacert", CERTIFICATES / "ca.pem", "-H", f"authorization: Bearer {token}", "-d", request]
    address = f"localhost:{SERVICE['spec']['ports'][0]['port']}"
    return subprocess.run(["grpcurl", *options, address, "croupier.v1.GameEngine/StartGame"], capture_output=True)


def queries():
    panels = json.loads((ROOT / "deploy/dashboard.json").read_text())["panels"]
    rules = yaml.safe_load((ROOT / "deploy/alerts.yaml").read_text())["groups"][0]["rules"]
    asked = [target for panel in panels for target in panel["targets"]] + rules
    return [each["expr"].replace("$__rate_interval", "1m") for each in asked]


class Deploy(unittest.TestCase):
    def folder(self):
        return Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, arguments, variables):
        image = self.folder()
        assemble(image)
        user = "{runAsUser}:{fsGroup}".format(**POD["securityContext"])
        self.assertEqual(instructions("USER"), [user])
        entrypoint = json.loads(instructions("ENTRYPOINT")[0])
        command = [shutil.which("chroot"), f"--userspec={user}", image, *entrypoint, *arguments]
        engine = self.enterContext(subprocess.Popen(command, env=variables, stderr=subprocess.PIPE, text=True))
        self.addCleanup(engine.kill)
        deadline = time.monotonic() + 60
        while not probe("readinessProbe"):
            if engine.poll() is not None:
                self.fail(engine.stderr.read())
            self.assertLess(time.monotonic(), deadline, "it is never ready")
            time.sleep(0.05)
        return engine

    def test_the_manifest_serves_and_shuts_down_cleanly(self):
        engine = self.start(CONTAINER["args"], environment())
        self.assertTrue(probe("livenessProbe"))
        self.assertIn(b"PHASE_INITIAL_FLIP", start_game("secret").stdout)
        self.assertIn(b"Unauthenticated", start_game("wrong").stderr)
        engine.terminate()
        left = POD["terminationGracePeriodSeconds"] - CONTAINER["lifecycle"]["preStop"]["sleep"]["seconds"]
        log = engine.communicate(timeout=left)[1]
        self.assertEqual((engine.returncode, {json.loads(line)["level"] for line in log.splitlines()}), (0, {"INFO"}))
        self.assertIn("PostgreSQL", log)

    def test_the_image_can_keep_games_in_its_data_folder(self):
        self.start([*CONTAINER["args"], "--store=/data/games"], {})
        self.assertIn(b"PHASE_INITIAL_FLIP", start_game("secret").stdout)

    def test_the_dockerfile_copies_all_that_the_build_needs(self):
        context = self.folder()
        for *copied, destination in (line.split() for line in instructions("COPY") if "--from" not in line):
            target = Path(context, destination)
            target.parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["cp", "--recursive", *copied, target], cwd=ROOT, check=True)
        check = ["cargo", "check", "--quiet", "--locked", "--offline", "--target-dir", ROOT / "target"]
        subprocess.run(check, cwd=context, check=True)

    def test_every_metric_and_label_that_is_asked_for_is_on_the_real_page(self):
        self.start(CONTAINER["args"], environment())
        port = DEPLOYMENT["spec"]["template"]["metadata"]["annotations"]["prometheus.io/port"]
        page = {}
        for name, labels in re.findall(r"^(\w+)(\{.*\})? ", get("/metrics", port), re.MULTILINE):
            page.setdefault(name, set()).update(re.findall(r'(\w+)="([^"]*)"', labels))
        for query in queries():
            with self.subTest(query):
                selectors = re.findall(r"(croupier\w*)(\{[^}]*\})?", query)
                self.assertTrue(selectors)
                for name, labels in selectors:
                    self.assertIn(name, page.keys())
                    for label, values in re.findall(r'(\w+)[=!~]+"([^"]*)"', labels):
                        self.assertLessEqual({(label, value) for value in values.split("|")}, page[name])
                    known = {label for label, _ in page[name]} | {"instance"}
                    self.assertLessEqual(set(re.findall(r"by \((\w+)\)", query)), known)

    def test_prometheus_understands_every_query(self):
        rules = self.folder() / "rules.yaml"
        recorded = [{"record": f"query{nth}", "expr": query} for nth, query in enumerate(queries())]
        rules.write_text(yaml.safe_dump({"groups": [{"name": "all", "rules": recorded}]}))
        subprocess.run(["promtool", "check", "rules", rules], check=True, stdout=subprocess.DEVNULL)
