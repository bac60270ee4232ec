import base64
import io
import json
import random
import string
from pathlib import Path

import openpyxl
import pytest

from citescout import Scout, UsageError
from citescout.cli.main import main
from citescout.documents.folder import Folder
from citescout.documents.formats import read_document
from citescout.documents.formats.kinds import SECRET, refusal
from citescout.documents.secrets import secret_in
from citescout.evaluation.sets.layout import copy_documents

VALUE = "Tr0ub4dor-k9"
ENCODED = base64.b64encode(random.Random(0).randbytes(4000)).decode()
PEM = f"-----BEGIN PRIVATE KEY-----\n{ENCODED[:64]}\n{ENCODED[64:128]}\n-----END PRIVATE KEY-----\n"


def workbook(*rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def found_in(name, content):
    content = content if isinstance(content, bytes) else content.encode()
    return secret_in(name, read_document(name, content).text)


KEPT = {
    "logins.csv": f'"url","username","password","guid"\n"https://a.test","kim","{VALUE}","1"\n',
    "export.csv": f"folder,name,login_username,login_password\n,mail,kim,{VALUE}\n",
    "plain-words.csv": "Site,User,Password\nmail,kim,swordfish\nshop,kim,letmein\n",
    "zugang.csv": f"Dienst;Benutzer;Passwort\nPost;kim;{VALUE}\n",
    "deploy.csv.old": f"Access key ID,Secret access key\nAKIA0000,{VALUE}\n",
    "wifi.tsv": f"Network\tOffice\nPassword\t{VALUE}\n",
    "accounts.xlsx": workbook(["Our accounts"], [], ["Site", "Password"], ["mail", VALUE]),
    "cluster": f"apiVersion: v1\nusers:\n- name: kim\n  user:\n    client-key-data: {VALUE}==\n",
    "app.yaml~": f"db:\n  host: db\n  password: {VALUE}  # rotate\n",
    "app.yaml": "db:\n  password: correcthorsebattery\n",
    "compose.yml": f"environment:\n  - POSTGRES_PASSWORD={VALUE}\n",
    "pod.yaml": f"env:\n  - name: DB_PASSWORD\n    value: '{VALUE}'\n",
    "object.yaml": "apiVersion: v1\nkind: Secret\ndata:\n  db: aHVudGVyMjI=\n",
    "team-secrets.yml": "db_password: swordfish\n",
    "azure.json": json.dumps({"clientId": "a", "clientSecret": VALUE}),
    "docker.json": json.dumps({"auths": {"r.test": {"auth": "a2ltOmh1bnRlcjI="}}}, indent=1),
    "appsettings.json": json.dumps({"Db": f"Server=db;User Id=kim;Password={VALUE};"}),
    "ci.json": json.dumps({"github": "ghp_" + "aB3" * 12}),
    "app.toml": f'[db]\nurl = "postgres://kim:{VALUE}@db/app"\n',
    "aws.ini": f"[default]\naws_secret_access_key = {VALUE}/x+\n",
    "app.properties": f"spring.datasource.password={VALUE}\n",
    "settings.xml": f"<server><id>a</id><password>{VALUE}</password></server>",
    "vault.xml": f'<String><Key>Password</Key>\n<Value Protect="True">{VALUE}</Value></String>',
    "safe.xml": f"<entry><password><![CDATA[{VALUE}]]></password></entry>",
    "items.json": json.dumps([{"password": f"{VALUE}{VALUE} ;x"}]),
    "web.config": f'<appSettings><add key="ApiKey" value="{VALUE}"/></appSettings>',
    "vars.txt": f"export OPENAI_API_KEY={VALUE}\n",
    "passwords.txt": f"bank\nkim\n{VALUE}\n",
    "long.yaml": f"user:\n  client-key-data: {ENCODED}\n",
    "folded.yaml": f"user:\n  token: |-\n    {ENCODED[:90]}\n",
    "wrapped.yaml": f"password:\n  {VALUE}\n",
    "joined.json": json.dumps({"password": "Lamp-Otter-Violin-Brick"}),
    "spaced.json": json.dumps({"login": {"username": "kim", "password": "lamp otter violin"}}),
    "Template Works logins.csv": f"url,username,password\na.test,kim,{VALUE}\n",
    "sample-lab-db.yaml": f"password: {VALUE}\n",
    "storage.json": json.dumps([{"keyName": "key2", "rights": "Full", "value": ENCODED[:88]}]),
    "maps.yaml": f"MAPS_KEY: {ENCODED[:32]}\n",
    "site-only.json": json.dumps({"url": "https://a.test", "password": "Lamp Otter Violin"}),
    "block.toml": f'password = """\n{VALUE}\n"""\n',
    "digits.yaml": "password: 1.2Qv!rr7Tm\n",
    "site.json": json.dumps({"secret_key": "p7$(w2!x=9d@r4(zq"}),
    "hosts.txt": "# work\nmachine localhost login kim password swordfish\n",
    "databases.conf": f"db.test:5432:*:kim:{VALUE}\n",
    "deploy.md": f"# Deploy key\n\n```\n{PEM}```\n",
    "putty.txt": f"PuTTY-User-Key-File-3: ssh-rsa\nPrivate-Lines: 1\n{ENCODED[:64]}\n",
}
READ = {
    "passwords.txt": f"Choose a password that is long.\n\n    password = {VALUE}\n",
    "password-rules.txt": "Minimum length: 12\nExpiry: 90 days\n",
    "keys.md": f"password: {VALUE}\n\n| User | Password |\n|---|---|\n| kim | {VALUE} |\n",
    "test_login.py": f'password = "{VALUE}"\n',
    "app.example.yaml": f"password: {VALUE}\n",
    "api.yaml": f"openapi: 3.1.0\nexample:\n  password: {VALUE}\n",
    "values.yaml": f"password: changeme1\nexistingSecret: db-login\n# token: {VALUE}\ntoken: ''\n",
    "ci.yml": "token: ${{ secrets.T1 }}\npassword: $DB_1\nsecret: /run/secrets/db1\n",
    "compose.yml": "POSTGRES_PASSWORD: postgres\nurl: postgres://user:password@db:5432/app\n",
    "policy.toml": 'password_min_length = 12\nmax_token = 100000\nhash_key = "sha256sum"\n',
    "de.json": json.dumps({"password": "Passwort", "reset_password": "Passwort 2 ändern"}),
    "login.json": json.dumps({"password": "Password", "help": f"Type password: {VALUE}"}),
    "package.json": json.dumps({"dependencies": {"csrf-token": "^1.2.0-beta.1"}}),
    "methods.csv": "User group,Password,Token\nStaff,required,optional\nGuests,optional,no\n",
    "tickets.csv": "id,subject\n1,Forgot my password\n2,Error0x80\n",
    "prices.xlsx": workbook(["Product", "Price"], ["Season pass", 120000], ["Model-X100", 5]),
    "nav.yml": "nav:\n  - Token: api/v2-tokens.md\n  - Auth: saml2/index.md\n",
    "chart.yaml": "username: app\nauth: saml2-post\nexistingSecret: web-tls-v3\n",
    "fi/login.json": json.dumps({"username": "Tunnus", "password": "Salasana"}),
    "errors.yml": "email: is taken\npassword: is too short\n",
    "tokens.csv": "user,token\nkim,p50k_edit\nlee,r50k_base\n",
    "password-hashing.txt": "Algorithm: pbkdf2\nRounds: 600000\n",
    "signing.yaml": f"public_key: {ENCODED[:44]}\nkey: {'9f86d081' * 4}\n",
    "stack.yml": "environment:\n  - DB_PASSWORD=${DB_1}\n  - DB_HOST=db\n",
    "schema.xml": '<key name="show-password" type="b">\n  <default>false</default>\n</key>',
    "models.yaml": "model_key: wide_QA-NLIv3_enc_tiny\n",
    "nested.yaml": "password:\n  length2: 12\n",
    "defaults.txt": "Default password policies apply to every new account.\n",
    "times.txt": "10:2030:ab:cd:ef01ab\n",
    "tls.md": "# TLS\n\n" + "The server reads its key when it starts.\n" * 20 + PEM,
    "format.md": "A key looks so:\n\n" + PEM.replace("\n-----END", "\n...\n-----END"),
}


@pytest.mark.parametrize("name", KEPT)
def test_data_that_keeps_a_secret_is_known_by_it(name):
    assert found_in(name, KEPT[name])


@pytest.mark.parametrize("name", READ)
def test_what_only_speaks_of_secrets_is_read(name):
    assert found_in(name, READ[name]) is None


@pytest.mark.parametrize(
    ("name", "alphabet", "length"),
    [
        ("SEARCH_KEY", string.hexdigits[:16], 32),
        ("SEARCH_KEY", string.ascii_lowercase + string.digits, 32),
        ("SEARCH_KEY", string.ascii_letters + string.digits + "+/", 44),
        ("token", string.ascii_letters + string.digits + "-_", 40),
        ("secret_key", string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", 50),
        ("password", string.ascii_letters + string.digits + "!@#$%^&*", 14),
    ],
)
def test_generated_values_are_known_in_each_notation(name, alphabet, length):
    choices = random.Random(1).choices
    missed = [
        text
        for value in ("".join(choices(alphabet, k=length)) for _ in range(300))
        for file, text in {
            "a.json": json.dumps({name: value}),
            "a.yaml": f"{name}: >-\n  {value}\n",
            "a.ini": f"[a]\n{name} = {value}\n",
        }.items()
        if not secret_in(file, text)
    ]
    assert len(missed) <= 9, missed  # 1%: by chance, one may look like a reference


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_it_makes_no_difference_how_the_file_was_saved(encoding, newline):
    for files in (KEPT, READ):
        for name, text in files.items():
            if isinstance(text, str):
                found = found_in(name, text.replace("\n", newline).encode(encoding))
                assert bool(found) == (files is KEPT), name


@pytest.mark.parametrize(
    "name", ["id_rsa.old", "tls.key~", "secrets.yml.bak", "credentials (2).csv", "prod - Copy.env"]
)
def test_a_copy_of_a_secret_file_is_one_too(name):
    assert refusal(name) == SECRET


@pytest.fixture
def mixed(docs, write_docs):
    return write_docs({name: KEPT[name] for name in ("export.csv", "accounts.xlsx")})


def test_nothing_reaches_a_secret(mixed, tmp_path):
    scout = Scout(mixed)
    tools = {tool.name: tool for tool in scout.as_tools()}
    assert scout.search(VALUE) == []
    assert VALUE[:5] not in tools["grep_docs"].invoke({"text": "4dor"})
    for name in ("export.csv", "accounts.xlsx"):
        with pytest.raises(UsageError, match=SECRET):
            scout.read(name)
    assert list((tmp_path / "home").rglob("*.z")) == []
    copy_documents(Folder([mixed]), tmp_path / "set")
    assert [file.name for file in (tmp_path / "set").glob("*.*")] == ["billing.txt"]


def test_status_says_how_to_include_one_and_that_works(mixed, write_docs, capsys):
    write_docs({"secrets.yaml": f"db: {VALUE}"})
    for command in ("index", "status"):
        assert main([command, "--docs", "docs"]) == 0
    listed = capsys.readouterr().out
    assert "(a column of passwords or keys)\n  accounts.xlsx\n  export.csv\n" in listed
    assert "--allow-secret GLOB" in listed
    assert main(["read", "export.csv", "--docs", "docs", "--allow-secret", "*.csv"]) == 0
    found = Scout(mixed, allow_secrets=["export.csv", "secrets.yaml"]).search(VALUE)
    assert {passage.path for passage in found} == {"export.csv", "secrets.yaml"}
    assert Scout(mixed).search(VALUE) == []


def test_a_found_file_cannot_let_secrets_in(mixed):
    Path("citescout.toml").write_text("allow_secrets = '*'")
    with pytest.raises(UsageError, match="may not set allow_secrets"):
        Scout(mixed)
