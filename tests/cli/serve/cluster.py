"""Kubernetes on loopback: a real etcd, API server and controllers, with no nodes. Tests run the pods' commands."""

import base64
import contextlib
import json
import re
import subprocess
from pathlib import Path

from rig import Process, eventually, free_port, tool


class Cluster(contextlib.ExitStack):
    """Its namespace, "site", admits only what meets the restricted Pod Security level."""

    def __init__(self, programs, folder):
        super().__init__()
        self.programs, self.folder = Path(programs), folder

    def start(self, name, **settings):
        options = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
        return self.enter_context(Process(self.folder, name, self.programs / name, *options))

    def boot(self):
        etcd, peers, port = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}", free_port()
        self.start(
            "etcd",
            listen_client_urls=etcd,
            advertise_client_urls=etcd,
            listen_peer_urls=peers,
            initial_advertise_peer_urls=peers,
            initial_cluster=f"default={peers}",
        )
        subprocess.run([tool("openssl"), "genrsa", "-out", self.folder / "key"], check=True, capture_output=True)
        (self.folder / "tokens").write_text("test,admin,1,system:masters\n")
        api = self.start(
            "kube-apiserver",
            etcd_servers=etcd,
            bind_address="127.0.0.1",
            advertise_address="127.0.0.1",
            secure_port=port,
            endpoint_reconciler_type="none",
            cert_dir=self.folder,
            token_auth_file="tokens",
            service_account_issuer="test",
            service_account_key_file="key",
            service_account_signing_key_file="key",
            service_cluster_ip_range="10.0.0.0/24",
        )
        server = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
        config = {
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": "test"}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "site"}}],
            "current-context": "test",
        }
        (self.folder / "kubeconfig").write_text(json.dumps(config))
        eventually(lambda: api.process.poll() or self.ask("get", "--raw", "/readyz").returncode == 0, 120)
        assert api.process.poll() is None, api.log
        self.start(
            "kube-controller-manager",
            kubeconfig="kubeconfig",
            secure_port=0,
            leader_elect="false",
            controllers="statefulset,job,serviceaccount",
        )
        self.kubectl("create", "namespace", "site")
        self.kubectl("label", "namespace", "site", "pod-security.kubernetes.io/enforce=restricted")
        eventually(lambda: self.items("serviceaccounts"), 60)
        return self

    def ask(self, *arguments):
        own = [f"--kubeconfig={self.folder}/kubeconfig", f"--cache-dir={self.folder}/cache", "--warnings-as-errors"]
        return subprocess.run([self.programs / "kubectl", *own, *arguments], capture_output=True, text=True)

    def kubectl(self, *arguments):
        done = self.ask(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def items(self, kind, *options):
        return json.loads(self.kubectl("get", kind, "--output=json", *options))["items"]

    def pods(self, label, count):
        return eventually(lambda: len(pods := self.items("pods", "--selector", label)) == count and pods)

    def command_of(self, pod, volumes):
        """The arguments and environment that a kubelet would make. Each volume is a folder in `volumes`."""
        (container,) = pod["spec"]["containers"]
        secrets = {secret["metadata"]["name"]: secret["data"] for secret in self.items("secrets")}

        def value_of(variable):
            match variable.get("valueFrom"):
                case {"fieldRef": {"fieldPath": path}}:
                    kind, key = re.fullmatch(r"metadata\.(\w+)\['(.*)'\]", path).groups()
                    return pod["metadata"][kind][key]
                case {"resourceFieldRef": {"resource": "limits.cpu"}}:
                    return container["resources"]["limits"]["cpu"]
                case {"secretKeyRef": {"name": name, "key": key}}:
                    return base64.b64decode(secrets[name][key]).decode()
            return variable["value"]

        whole = [secrets[source["secretRef"]["name"]] for source in container.get("envFrom", [])]
        env = {key: base64.b64decode(value).decode() for secret in whole for key, value in secret.items()}
        env |= {variable["name"]: value_of(variable) for variable in container["env"]}
        arguments = [re.sub(r"\$\((\w+)\)", lambda name: env[name[1]], argument) for argument in container["args"]]

        folders = {}
        for mount in container["volumeMounts"]:
            (volume,) = [volume for volume in pod["spec"]["volumes"] if volume["name"] == mount["name"]]
            folder = volumes / volume.get("persistentVolumeClaim", {}).get("claimName", volume["name"])
            folder.mkdir(exist_ok=True)
            if "configMap" in volume:
                files = json.loads(self.kubectl("get", "configmap", volume["configMap"]["name"], "--output=json"))
                for name, text in files["data"].items():
                    (folder / name).write_text(text)
            folders[mount["mountPath"]] = str(folder)
        # In one pass, since the folders themselves may be under a mount's path, such as /tmp.
        mounted = f"^({'|'.join(folders)})(?=/)"
        arguments = [re.sub(mounted, lambda path: folders[path[1]], argument) for argument in arguments]
        return arguments, env
