"""What a name, a URL or a token's shape marks as secret is hidden, and ordinary text is left alone."""

import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_lab.support import secrets
from feedback_lab.support.secrets import keep_secret, redact, redact_message, secrets_in_environment
from helpers.forked import run_pytest
from helpers.suites import text_of

RANDOM = "q7Xw2Lp9Rt4Zm8Vb3Nc6Kd1Hs5Jf0GyA"
HOOK = f"https://hooks.slack.com/services/T0AB12/B0CD34/{RANDOM[:24]}"
AZURE = f"DefaultEndpointsProtocol=https;AccountName=shop;AccountKey={RANDOM[::-1]}+/==;EndpointSuffix=core.windows.net"
# Each has the variable's value, and the part of it that is secret if that is not all.
VARIABLES = {
    "DB_PASSWORD": ("Tr0ub4dor&3", ""),
    "PGPASSWORD": ("swordfishes", ""),
    "DB_PASS": ("hunter2", ""),
    "GH_PAT": ("a1b2c3d4e5f", ""),
    "DATABASE_URL": ("postgresql+psycopg2://app:s3cr%40t99@db:5432/shop", "s3cr@t99"),
    "SLACK_WEBHOOK_URL": (HOOK, RANDOM[:24]),
    "AZURE_STORAGE_CONNECTION_STRING": (AZURE, f"{RANDOM[::-1]}+/=="),
    "MYSQL_PWD": ("tiger", ""),
    "CARD_PIN": ("48213", ""),
    "REDIS_URL": ("redis://:marmalade@cache:6379/0", "marmalade"),
    "MONGO_URI": ("mongodb+srv://u:p@ss/w#rd1@cluster.example.net/db", "p@ss/w#rd1"),
    "JDBC_URL": ("jdbc:sqlserver://db;user=sa;password=Zebra!77;encrypt=true", "Zebra!77"),
    "ODBC": ("Driver={SQL Server};Uid=sa;Pwd={a;b c9};", "a;b c9"),
    "PG_DSN": ("host=db user=app password=quince dbname=shop", "quince"),
    "GO_DSN": ("app:Gopher_81@tcp(db:3306)/shop", "Gopher_81"),
    "SENTRY_DSN": ("https://0f3a9c1d77e24b@o1.ingest.example.com/42", "0f3a9c1d77e24b"),
    "SAS_URL": ("https://a.example.net/c?sv=2026-01-01&sig=Ab3%2Fx9Qz1", "Ab3/x9Qz1"),
    "ALERT_WEBHOOK": ("https://example.com/in/Zk29fjq0Pw", "Zk29fjq0Pw"),
    "NGROK_AUTHTOKEN": ("2abCdEf", ""),
    "API_KEY_2": ("kumquats", ""),
    "DB_PASSWORD_PROD": ("Pr0d-pw-44", ""),
    "STRIPE_KEY": ("rk9f8e7d6c", ""),
    "SSH_PASSPHRASE": ("open sesame", ""),
    "AWS_SECRET_ACCESS_KEY": ("/JalrXUtnFEMI/K7MDENG/bPxRfiCY0123456789", ""),
    "GOOGLE_CREDENTIALS": ('{"type": "service_account", "private_key": "MIIEv\\nQIBADAN"}', "MIIEv\nQIBADAN"),
    "OTEL_EXPORTER_OTLP_HEADERS": ("x-team=shop,api-key=otel55x", "otel55x"),
    "SSHPASS": ("sshpw12", ""),
    "BASIC_AUTH": ("bob:wonder1", "wonder1"),
    "WEBHOOK_URL": ("https://example.com/hooks/abcdefghijklmnop", "abcdefghijklmnop"),
    "ROOT_PASSWORD": ("/x9/k2.p", ""),
    "DB_URL": ('postgres://u:qu"ote@h/db?application_name=a@b', 'qu"ote'),
    "SMTP_PASSWORD": ('pä"ss\\w1', ""),
}


@pytest.fixture(autouse=True)
def nothing_known(monkeypatch):
    monkeypatch.setattr(secrets, "_known", ())
    monkeypatch.setattr(secrets, "_known_in_messages", frozenset())


@pytest.mark.parametrize("name", VARIABLES)
def test_a_variables_secret_is_hidden_however_it_is_quoted(monkeypatch, name):
    value, secret = VARIABLES[name]
    monkeypatch.setenv(name, value)
    for quoted in (str, repr, json.dumps):
        said = redact_message(f"cannot log in with {quoted(secret or value)}, sorry")
        assert said == f"cannot log in with {quoted('[redacted]')}, sorry"
    assert (secret or value) not in redact_message(f"tried {value}.")


@pytest.mark.parametrize("written", [quote, quote_plus, lambda value: repr(value.encode())[2:-1]])
def test_so_is_one_in_a_path_a_form_or_bytes(monkeypatch, written):
    monkeypatch.setenv("DB_PASSWORD", secret := "Zq7@x/é 9Lm")
    assert redact_message(f"sent {written(secret)} twice") == "sent [redacted] twice"


def test_a_shortened_secret_loses_both_ends(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", RANDOM)
    monkeypatch.setenv("DB_PASSWORD", "Christmas2026!")
    said = redact_message(f"assert '{RANDOM[:12]}...{RANDOM[-13:]}' == 'Merry Christmas...'")
    assert said == "assert '[redacted]...[redacted]' == 'Merry Christmas...'"


@pytest.mark.slow
def test_a_checks_message_takes_none_to_the_provider_the_export_or_a_recording(lab, server, monkeypatch):
    names = list(VARIABLES)[:7]
    for name in names:
        monkeypatch.setenv(name, VARIABLES[name][0])
    source = f"""
import os
def check(answer):
    return False, " ".join(os.environ[name] for name in {names})
def critic(context):
    return context.failed[0].detail + " Use ghp_{RANDOM.lower()}."
"""
    lab.write("mine.py", source)
    lab.experiment([{"id": "t", "prompt": "Go.", "python": "mine.py:check"}], critics=["mine.py:critic"], k=2)
    lab.run()
    suite = lab.write("test_it.py", "def test_it(ablation):\n    ablation('experiment.toml')")
    run_pytest(suite, "--rootdir", lab.folder, "--feedback-record").assert_outcomes(passed=1)
    [recording] = lab.folder.glob("__feedback__/*/*.calls")
    for text in ("".join(seen.text for seen in server.seen), lab.cli("export", "out").out, text_of(recording)):
        assert "app:[redacted]@db" in text and "ghp_" not in text
        assert not [name for name in names if (VARIABLES[name][1] or VARIABLES[name][0]) in text]


@pytest.mark.parametrize(
    ("message", "secret"),
    [
        *(("401 for {}.", start + RANDOM) for start in ("ghp_", "github_pat_", "sk-ant-api03-", "sk-", "sk_live_")),
        *(("got '{}'", start + RANDOM) for start in ("xoxb-1-", "glpat-", "hf_", "AIza", "ya29.", "npm_")),
        ("key {} is revoked", "AKIA" + "Q7XW2LP9RT4ZM8VB"),
        ("expired: {}", f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}"),
        ("read {} from disk", f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM}\n-----END RSA PRIVATE KEY-----"),
        ("cannot reach mysql://app:{}@db:3306/shop, tell a@b.c", "pear"),
        ("cannot reach amqp://app:{}@mq", "p@ss/1"),
        ("404 for url: /services/{}", f"T0AB12/B0CD34/{RANDOM}"),
        ("POST https://discord.com/api/webhooks/{} failed", f"123456789/{RANDOM}"),
        ("GET https://api.example.com/v1?q=shoes&api_key={}&page=2", "plums"),
        ("AccountName=shop;AccountKey={};EndpointSuffix=x", f"{RANDOM}=="),
        ("Server=db;User Id=sa;Password={};", "walnut"),
        ("connect(host='db', password='{}')", "walnut"),
        ('{{"user": "a", "client_secret": "{}"}}', "walnut"),
        ("Authorization: Bearer {}", "a8f3k2m9x1"),
        ("{{'Authorization': 'Basic {}'}}", "YXBwOndhbG51dDE="),
        ("x-api-key: {}", "a8f3k2"),
        ("ran curl -u bob:{} https://example.com", "wonder12"),
        ("ran mysql -uroot -p{} shop", "S3cretPw"),
        ("the password is {}.", "Hunter2!x"),
        ("<password>{}</password>", "Hunter22"),
        ("refused token={}", "abc123def456"),
        ("ran PGPASSWORD={} psql", "walnut"),
        ("ran mysql --password {} shop", "Walnut2026"),
        ("Command '['mysql', '--password', '{}']' failed", "Walnut2026"),
        ("Command '['mysql', '-uroot', '-p{}']' failed", "Walnut2026"),
        ("Command '['curl', '-u', 'bob:{}']' failed", "Walnut2026"),
    ],
)
def test_a_secret_that_no_variable_holds_is_known_by_its_form(monkeypatch, message, secret):
    # This variable holds the test's parameters.
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    assert redact_message(message.format(secret)) == message.format("[redacted]")
    assert redact_message(message.format(secret), lambda: f"The answer says {secret}") == message.format(secret)


@pytest.mark.parametrize(
    "text",
    [
        "password: Field required. The password must have 8 characters, and the token is missing.",
        "test failed: cannot connect to postgres as admin, since true is not 1",
        "token = tokens[0]; password = read_password(); api_key=None, max_tokens=1024, key=created_at",
        "Unexpected token: '}' at 3:14. Expected token 'SELECT'. PASS: test_login2 first pass: 12/20",
        "See http://localhost:8080/users/a@b.com, ssh://git@example.com/x and https://example.com/?page=2&key=name",
        "Write postgres://user:password@host, password=<yours> or api_key=${API_KEY}",
        "Use sk-learn for task-1234567890123456789012 at commit 8e30aa1f0c2b4d6e8a0c2e4f6a8b0c2d4e6f8a0b",
        "Basic arithmetic. Bearer bonds. The tigers of /home/me/keys.json passed a compass=north test",
        "auth=oauth2 at https://example.com/?code=SUMMER2026 took 4096 tokens on py311-linux, and scored 0.85",
        "missing columns ['password', 'address1'] in ['login', '--password', '--verbose']",
        "password: [redacted] and password=[redacted]",
    ],
)
def test_ordinary_text_stays_as_it_is(monkeypatch, text):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")
    variables = {
        **{"POSTGRES_PASSWORD": "postgres", "API_KEY": "test", "ADMIN_PASS": "admin", "USE_AUTH": "true"},
        **{"BATCH_TOKENS": "4096", "CACHE_KEY": "py311-linux", "FIRST_PASS": "0.85", "PROXY_BYPASS": "example.com"},
        **{"MAX_TOKENS": "1024", "SORT_KEY": "created_at", "MYSQL_PWD": "tiger", "PASSWORD_MIN_LENGTH": "8"},
        **{"GOOGLE_APPLICATION_CREDENTIALS": "/home/me/keys.json", "REMOTE": "ssh://git@example.com/x"},
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    keep_secret(secrets_in_environment())
    assert redact_message(text) == text


def test_an_answer_is_graded_with_its_ordinary_words_and_its_own_examples(lab, server, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "sunshine")
    server.respond = lambda seen: f"Enjoy the sunshine at redis://a:b9x7@c with ghp_{RANDOM}"
    lab.experiment([{"id": "t", "prompt": "Go.", "regex": r"sun.hine.*:b9.7@.*ghp_\w+"}], k=1)
    lab.run()
    assert lab.log()[0]["passed"]


def test_a_short_password_that_is_no_word_leaves_answers_too(monkeypatch):
    monkeypatch.setenv("DB_PASS", "Tr0ub4dor&3")
    keep_secret(secrets_in_environment())
    assert redact("It is Tr0ub4dor&3 or Tr0ub4dor%263.") == "It is [redacted] or [redacted]."


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["password", "=", ":", " ", "'", "x9Kq2m7Z", "://", "@", "&", ";", f"ghp_{RANDOM}"])))
def test_a_token_never_survives_its_neighbours(parts):
    assert RANDOM not in redact_message("".join(f" {part}" if RANDOM in part else part for part in parts))
