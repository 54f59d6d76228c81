"""Each provider, through its real SDK client, against the loopback server."""

import datetime
import json
import os
import socket
import ssl
import sys
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from helpers.lab import CLAUDE, GPT, KEY
from helpers.server import HANG_UP, Raw, Say, Server

pytestmark = pytest.mark.slow

GOOD = "alpha bravo charlie"
BEDROCK = "bedrock/us.anthropic.claude-haiku-4-5-20251001-v1:0"
INVOKE = "/model/us.anthropic.claude-haiku-4-5-20251001-v1:0/invoke"
VERTEX = {"ANTHROPIC_VERTEX_BASE_URL": "{}/v1", "CLOUD_ML_REGION": "global", "ANTHROPIC_VERTEX_PROJECT_ID": "p"}
PREDICT = "/v1/projects/p/locations/global/publishers/anthropic/models/claude-haiku-4-5:rawPredict"
BEARER = ("authorization", f"Bearer {KEY}")


@pytest.fixture(autouse=True)
def no_cloud_account(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("AWS_", "AZURE_", "GOOGLE_", "GEMINI_", "CLOUD_ML_", "OLLAMA_", "OPENROUTER_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "none"))


def with_model(lab, monkeypatch, model, variables=None, url="", **table):
    for name, value in (variables or {}).items():
        monkeypatch.setenv(name, value.replace("{}", url))
    lab.experiment(1, models=["m"], model={"m": {"id": model, **table}}, k=1)


def compatible(name, model):
    variables = {f"{name.upper()}_BASE_URL": "{}/v1", f"{name.upper()}_API_KEY": KEY}
    return f"{name}/{model}", variables, "/v1/chat/completions", BEARER


@pytest.mark.parametrize(
    ("model", "variables", "path", "header"),
    [
        (
            "azure/gpt-6-luna",
            {"AZURE_OPENAI_ENDPOINT": "{}", "AZURE_OPENAI_API_KEY": KEY, "OPENAI_API_VERSION": "2026-01-01"},
            "/openai/deployments/gpt-6-luna/chat/completions?api-version=2026-01-01",
            ("api-key", KEY),
        ),
        (
            "azure/gpt-6-luna",
            {"AZURE_OPENAI_ENDPOINT": "{}/", "AZURE_OPENAI_AD_TOKEN": KEY},
            "/openai/v1/chat/completions?api-version=v1",
            BEARER,
        ),
        (
            BEDROCK,
            {"ANTHROPIC_BEDROCK_BASE_URL": "{}", "AWS_REGION": "us-east-1", "AWS_BEARER_TOKEN_BEDROCK": KEY},
            INVOKE,
            BEARER,
        ),
        (
            BEDROCK,
            {
                "ANTHROPIC_BEDROCK_BASE_URL": "{}",
                "AWS_REGION": "us-east-1",
                "AWS_ACCESS_KEY_ID": "ID",
                "AWS_SECRET_ACCESS_KEY": KEY,
            },
            INVOKE,
            ("authorization", "AWS4-HMAC-SHA256 Credential=ID/"),
        ),
        (
            "foundry/claude-haiku-4-5",
            {"ANTHROPIC_FOUNDRY_BASE_URL": "{}/anthropic", "ANTHROPIC_FOUNDRY_API_KEY": KEY},
            "/anthropic/v1/messages",
            ("api-key", KEY),
        ),
        (
            "gemini/gemini-2.5-flash",
            {"GOOGLE_GEMINI_BASE_URL": "{}", "GOOGLE_API_KEY": KEY},
            "/v1beta/openai/chat/completions",
            BEARER,
        ),
        ("ollama/qwen3:8b", {"OLLAMA_HOST": "{}"}, "/api/chat", ("authorization", "Bearer no-key")),
        compatible("gemini", "gemini-2.5-flash"),
        compatible("openrouter", "anthropic/claude-haiku-4.5"),
        compatible("deepseek", "deepseek-chat"),
        compatible("groq", "llama-3.3-70b-versatile"),
        compatible("mistral", "mistral-large-latest"),
        compatible("together", "meta-llama/Llama-3.3-70B-Instruct-Turbo"),
    ],
)
def test_path_authentication_and_price(lab, server, monkeypatch, model, variables, path, header):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "OPENAI_ORG_ID"):
        monkeypatch.setenv(name, "not-for-this-server")
    with_model(lab, monkeypatch, model, variables, server.url)
    lab.run("--max-cost", 5)
    [seen] = server.seen
    assert seen.path == path and seen.headers[header[0]].startswith(header[1])
    assert "not-for-this-server" not in str(seen.headers)
    assert ("store" in seen.body) == model.startswith("azure/")
    assert (lab.report()["spent"]["cost"] > 0) != model.startswith("ollama/")


@pytest.mark.parametrize(
    ("faults", "status"),
    [
        ([], 0),
        ([Raw(503, "<html>Try later</html>")] * 4, 0),
        ([HANG_UP], 0),
        ([Raw(400, {"error": "invalid_grant", "error_description": "Invalid JWT Signature."})], 2),
    ],
)
def test_vertex_signs_in_with_the_default_credentials(lab, server, monkeypatch, faults, status):
    # Google's library makes three tries of its own, with a wait between them.
    monkeypatch.setattr("google.auth._exponential_backoff.time", SimpleNamespace(sleep=lambda seconds: None))
    server.sign_in = partial(next, iter(faults), None)
    from cryptography.hazmat.primitives import serialization
    from cryptography.hazmat.primitives.asymmetric import rsa

    key = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    account = {
        "type": "service_account",
        "client_email": "a@example.com",
        "private_key": key.decode(),
        "token_uri": f"{server.url}/token",
    }
    credentials = lab.write("account.json", json.dumps(account))
    with_model(
        lab,
        monkeypatch,
        "vertex/claude-haiku-4-5",
        {**VERTEX, "GOOGLE_APPLICATION_CREDENTIALS": str(credentials)},
        server.url,
    )
    output = lab.run("--max-cost", 5, expect=status)
    if status:
        assert "gcloud auth" in output.err and not server.seen
        return
    [seen] = server.seen
    assert (seen.path, seen.headers["authorization"]) == (PREDICT, "Bearer signed-in")
    assert lab.report()["spent"]["cost"] > 0


@pytest.mark.parametrize(
    ("model", "variables", "named"),
    [
        ("azure/mine", {}, "export AZURE_OPENAI_ENDPOINT="),
        ("azure/mine", {"AZURE_OPENAI_ENDPOINT": "{}"}, "export AZURE_OPENAI_API_KEY="),
        (BEDROCK, {}, "export AWS_REGION="),
        ("bedrock/amazon.nova-pro-v1:0", {}, "runs Claude models"),
        ("vertex/claude-haiku-4-5", {}, "export CLOUD_ML_REGION="),
        ("vertex/claude-haiku-4-5", {"CLOUD_ML_REGION": "global"}, "export ANTHROPIC_VERTEX_PROJECT_ID="),
        ("vertex/claude-haiku-4-5", {**VERTEX, "GOOGLE_APPLICATION_CREDENTIALS": "none.json"}, "gcloud auth"),
        ("foundry/claude-haiku-4-5", {}, "export ANTHROPIC_FOUNDRY_RESOURCE="),
        ("gemini/gemini-2.5-flash", {}, "export GEMINI_API_KEY="),
        ("openrouter/x/y", {}, "export OPENROUTER_API_KEY="),
    ],
)
def test_what_is_missing_is_named(lab, server, monkeypatch, model, variables, named):
    with_model(lab, monkeypatch, model, variables, server.url)
    assert named in lab.run(expect=2).err and not server.seen


def test_missing_aws_credentials_are_named(lab, server, monkeypatch):
    with_model(lab, monkeypatch, BEDROCK, {"AWS_REGION": "us-east-1", "ANTHROPIC_BEDROCK_BASE_URL": "{}"}, server.url)
    # In a process of its own, since the SDK keeps the credentials that it has found.
    with lab.fork() as process:
        process.wait()
        assert "AWS_ACCESS_KEY_ID" in process.err and not server.seen


def test_a_fault_of_the_aws_credentials_service_is_retried(lab, server, monkeypatch):
    faults = iter([Raw(503, "busy")] * 4)
    keys = {"AccessKeyId": "ID", "SecretAccessKey": KEY, "Token": KEY, "Expiration": "2099-01-01T00:00:00Z"}
    server.files["aws"], server.serve_file = keys, lambda found: next(faults, Raw(200, found))
    variables = {"ANTHROPIC_BEDROCK_BASE_URL": "{}", "AWS_CONTAINER_CREDENTIALS_FULL_URI": "{}/aws/content"}
    # The SDK keeps a region's credentials, so this test has a region of its own.
    with_model(lab, monkeypatch, BEDROCK, {**variables, "AWS_REGION": "eu-west-3"}, server.url)
    monkeypatch.setattr("botocore.utils.ContainerMetadataFetcher.SLEEP_TIME", 0)
    lab.run()
    assert len(server.seen) == 1 and next(faults, None) is None


def test_headers_take_their_secrets_from_the_environment(lab, server, monkeypatch):
    server.respond = lambda seen: f"I saw {seen.headers['x-gateway']}"
    with_model(lab, monkeypatch, GPT, headers={"X-Team": "search", "X-Gateway": "Key ${GATEWAY}"})
    assert "export GATEWAY=" in lab.run(expect=2).err
    for secret in ("first-gateway-pass", "other-gateway-pass"):
        monkeypatch.setenv("GATEWAY", secret)
        lab.run()
    [seen] = server.seen
    assert (seen.headers["x-team"], seen.headers["x-gateway"]) == ("search", "Key first-gateway-pass")
    assert lab.log()[0]["answer"] == "I saw Key [redacted]"
    with_model(lab, monkeypatch, GPT, headers={"api-key": "written-in-the-file"})
    refusal = lab.run(expect=2).err
    assert "environment variable" in refusal and "written-in-the-file" not in refusal


@pytest.mark.parametrize(
    ("model", "url"),
    [
        ("gemini-2.5-flash", "https://generativelanguage.googleapis.com/v1beta/openai/"),
        ("deepseek-chat", "https://api.deepseek.com"),
        ("llama-3.3-70b-versatile", "https://api.groq.com/openai/v1"),
        ("mistral-large-latest", "https://api.mistral.ai/v1"),
    ],
)
def test_a_known_address_has_a_known_price(lab, monkeypatch, model, url):
    with_model(lab, monkeypatch, f"openai/{model}", base_url=url)
    assert lab.run("--dry-run", "--format", "json").json["new_cost"]["value"] > 0


def test_an_untrusted_certificate_names_the_variable_that_mends_it(lab, monkeypatch):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=localhost"),
        datetime.datetime.now(datetime.UTC),
    )
    day = datetime.timedelta(days=1)
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    signed = unsigned.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False).sign(
        key, hashes.SHA256()
    )
    secret = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    certificate = lab.write("own.pem", (signed.public_bytes(serialization.Encoding.PEM) + secret).decode())
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    server = Server(context)
    server.respond = lambda seen: Raw(200, {"choices": [{"message": {"content": GOOD}, "finish_reason": "stop"}]})
    with_model(lab, monkeypatch, GPT, base_url=f"https://localhost:{server.server_port}/v1")
    assert "SSL_CERT_FILE" in lab.run(expect=2).err
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    lab.run()
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "SSL_CERT_FILE" in lab.run(out="again", expect=2).err
    server.stop()


@pytest.mark.parametrize(
    ("model", "region", "cost"),
    [
        ("claude-haiku-4-5", "global", 0.006),
        ("claude-haiku-4-5@20251001", "us-east5", 0.0066),
        ("claude-sonnet-5-5", "eu", 0.0132),
        ("claude-sonnet-4@20250514", "us-east5", 0.018),
    ],
)
def test_vertex_costs_a_tenth_more_in_a_region(lab, server, monkeypatch, model, region, cost):
    server.respond = lambda seen: Say(GOOD, usage={"input_tokens": 1000, "output_tokens": 1000})
    variables = {**VERTEX, "CLOUD_ML_REGION": region, "ACCESS": KEY}
    with_model(lab, monkeypatch, f"vertex/{model}", variables, server.url, api_key_env="ACCESS")
    lab.run()
    assert lab.report()["spent"]["cost"] == pytest.approx(cost)


def test_so_does_claude_when_it_is_kept_in_one_country(lab, server, monkeypatch):
    server.respond = lambda seen: Say(GOOD, usage={"input_tokens": 1000, "output_tokens": 1000})
    with_model(lab, monkeypatch, "anthropic/claude-sonnet-5-5", extra={"inference_geo": "us"})
    lab.run()
    assert lab.report()["spent"]["cost"] == pytest.approx(0.0132)


@pytest.mark.parametrize(("ttl", "cost"), [("5m", 0.00125), ("1h", 0.002)])
def test_a_cache_write_is_priced_by_how_long_it_lasts(lab, server, monkeypatch, ttl, cost):
    usage = {"input_tokens": 0, "output_tokens": 0, "cache_creation_input_tokens": 1000}
    server.respond = lambda seen: Say(GOOD, usage=usage)
    extra = {"cache_control": {"type": "ephemeral", "ttl": ttl}}
    with_model(lab, monkeypatch, "anthropic/claude-haiku-4-5", extra=extra)
    lab.run()
    assert lab.report()["spent"]["cost"] == pytest.approx(cost)


def test_bedrock_names_the_extra_that_streaming_needs(lab, server, monkeypatch):
    for module in ("boto3", "botocore"):
        monkeypatch.setitem(sys.modules, module, None)
    variables = {"ANTHROPIC_BEDROCK_BASE_URL": "{}", "AWS_REGION": "us-east-1", "AWS_BEARER_TOKEN_BEDROCK": KEY}
    with_model(lab, monkeypatch, BEDROCK, variables, server.url, max_tokens=30_000)
    assert "feedback-lab[bedrock]" in lab.run(expect=2).err and not server.seen
    with_model(lab, monkeypatch, BEDROCK, variables, server.url)
    lab.run()


@pytest.mark.parametrize(("model", "proxied"), [(GPT, False), (CLAUDE, False), (GPT, True)])
def test_connections_are_kept_alive(lab, server, monkeypatch, model, proxied):
    found = []

    def respond(seen):
        for each in psutil.Process().net_connections("tcp"):
            if each.raddr and each.raddr.port == server.server_port:
                with socket.fromfd(each.fd, each.family, each.type) as ours:
                    idle = ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE)
                    found.append((ours.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE), idle))
        return GOOD

    server.respond = respond
    with_model(
        lab, monkeypatch, model, {"http_proxy": "{}", "no_proxy": "", "NO_PROXY": ""} if proxied else {}, server.url
    )
    lab.run()
    assert found == [(1, 60)] and server.seen[0].path.startswith("http") == proxied
