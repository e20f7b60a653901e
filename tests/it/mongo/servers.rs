//! Servers that these tests start and kill themselves, from the program that `TEST_MONGOD` names.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};

use bson::{Document, doc};
use mongodb::sync::Client;
use serde_json::json;

use super::{everything, json, on};
use crate::live::Mcp;
use crate::support::{Running, TestProject, eventually};

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn mongod(folder: &Path, port: u16, arguments: &[&str]) -> Running {
    let data = folder.join(port.to_string());
    std::fs::create_dir_all(&data).unwrap();
    let mut command = Command::new(
        std::env::var("TEST_MONGOD").expect("TEST_MONGOD names no program; see docs/mongodb.md"),
    );
    command.args([
        "--bind_ip=127.0.0.1",
        "--nounixsocket",
        "--wiredTigerCacheSizeGB=0.25",
        &format!("--port={port}"),
    ]);
    let running = Running(
        command
            .arg("--dbpath")
            .arg(data)
            .args(arguments)
            .current_dir(folder)
            .stdout(Stdio::null())
            .spawn()
            .unwrap(),
    );
    eventually("mongod listened", || TcpStream::connect(("127.0.0.1", port)).is_ok());
    running
}

fn direct(port: u16) -> Client {
    Client::with_uri_str(format!("mongodb://127.0.0.1:{port}/?directConnection=true")).unwrap()
}

#[test]
#[ignore = "needs mongod; run .ci/mongo"]
fn killing_the_primary_in_the_middle_of_an_index_loses_nothing() {
    let (project, ports) = (TestProject::new(&[]), [(); 3].map(|()| free_port()));
    let mut members =
        ports.map(|port| Some(mongod(&project.beside("servers"), port, &["--replSet=studio"])));
    let hosts = ports.map(|port| format!("127.0.0.1:{port}"));
    let listed: Vec<Document> =
        (0..).zip(&hosts).map(|(id, host)| doc! { "_id": id, "host": host }).collect();
    direct(ports[0])
        .database("admin")
        .run_command(doc! { "replSetInitiate": { "_id": "studio", "members": listed } })
        .run()
        .unwrap();
    let is_primary = |port: &u16| {
        direct(*port).database("admin").run_command(doc! { "hello": 1 }).run().unwrap()["isWritablePrimary"]
            == true.into()
    };
    eventually("there was a primary", || ports.iter().any(is_primary));
    let (url, primary) = (
        format!("mongodb://{}/game?replicaSet=studio", hosts.join(",")),
        ports.iter().position(is_primary).unwrap(),
    );
    for file in 0..300 {
        let text = format!(
            "# Rule {file}\n{}\n## See\n`Rule{}.md`\n",
            format!("word{file} ").repeat(12_000),
            file / 2
        );
        project.write(&format!("Rule{file}.md"), text);
    }
    let mut index = Running(on(&url, &project).arg("index").stdout(Stdio::null()).spawn().unwrap());
    let database = direct(ports[primary]).database("game");
    let has = |collection: &str, filter| {
        database.collection::<Document>(collection).find_one(filter).run().unwrap().is_some()
    };
    eventually("it had begun to write", || has("records", doc! {}));
    assert!(has("workspaces", doc! { "revision": 0 }));
    members[primary] = None;
    assert!(index.0.wait().unwrap().success());
    let all = ["--limit=0", "query", "all() | view('full')\nall() | used_by"];
    assert!(json(on(&url, &project), &all) == json(project.command(), &all));
}

#[test]
#[ignore = "needs mongod; run .ci/mongo"]
fn a_running_server_rides_out_a_restart() {
    let (project, port) = (TestProject::new(&[("a.py", "def before(): pass")]), free_port());
    let (url, server) =
        (format!("mongodb://127.0.0.1:{port}/game"), mongod(&project.beside("servers"), port, &[]));
    let mut mcp = Mcp::start_by(on(&url, &project).arg("mcp"));
    mcp.call("show", json!({"handle": "before"})).unwrap();
    drop(server);
    project.write("b.py", "def meanwhile(): pass");
    let _server = mongod(&project.beside("servers"), port, &[]);
    mcp.call("show", json!({"handle": "meanwhile"})).unwrap();
    mcp.call("show", json!({"handle": "before"})).unwrap();
}

#[test]
#[ignore = "needs mongod; run .ci/mongo"]
fn mcp_starts_while_the_server_is_down_and_recovers() {
    let (project, port) = (TestProject::new(&[("a.py", "def draw(): pass")]), free_port());
    let url = format!("mongodb://127.0.0.1:{port}/game?serverSelectionTimeoutMS=300");
    let mut mcp = Mcp::start_by(on(&url, &project).arg("mcp"));
    let error = mcp.call("show", json!({"handle": "draw"})).unwrap_err();
    assert!(error.contains("/game cannot be reached"), "{error}");
    let _server = mongod(&project.beside("servers"), port, &[]);
    eventually("it recovered", || {
        mcp.call("show", json!({"handle": "draw"})).is_ok_and(|text| !text.contains('!'))
    });
}

#[test]
#[ignore = "needs mongod; run .ci/mongo"]
fn a_primary_with_an_arbiter_and_a_dead_secondary_gives_an_error_and_recovers() {
    let (project, ports) =
        (TestProject::new(&[("a.py", "def before(): pass")]), [(); 3].map(|()| free_port()));
    let start = |port: u16| mongod(&project.beside("servers"), port, &["--replSet=studio"]);
    let [_primary, secondary, _arbiter] = ports.map(start);
    let hosts = ports.map(|port| format!("127.0.0.1:{port}"));
    let members = [
        doc! { "_id": 0, "host": &hosts[0] },
        doc! { "_id": 1, "host": &hosts[1], "priority": 0 },
        doc! { "_id": 2, "host": &hosts[2], "arbiterOnly": true },
    ];
    let admin = direct(ports[0]).database("admin");
    admin
        .run_command(doc! { "replSetInitiate": { "_id": "studio", "members": members.to_vec() } })
        .run()
        .unwrap();
    let show = |options: &str, name: &str| {
        json(
            on(&format!("mongodb://{}/game?replicaSet=studio{options}", hosts.join(",")), &project),
            &["show", name],
        )
    };
    eventually("the set took writes", || show("", "before")["total"] == 1);

    drop(secondary);
    assert_eq!(show("", "before")["total"], 1);
    project.write("b.py", "def meanwhile(): pass");
    for options in ["", "&wtimeoutMS=300", "&wtimeoutMS=300&journal=true"] {
        let answer = show(options, "meanwhile");
        let message = answer["error"]["message"].as_str().unwrap_or_default();
        assert!(
            message.ends_with("got no confirmation from enough members of its replica set"),
            "{answer}"
        );
    }
    assert_eq!(show("&w=1", "meanwhile")["total"], 1);

    let _secondary = start(ports[1]);
    project.write("c.py", "def after(): pass");
    eventually("the set recovered", || show("", "after")["total"] == 1);
    assert_eq!(show("", "meanwhile")["total"], 1);
}

#[test]
#[ignore = "needs mongod; run .ci/mongo"]
fn with_tls_and_users_a_reader_needs_only_to_read() {
    let (project, port) = (TestProject::new(&[("a.py", "def draw(): pass")]), free_port());
    let folder = project.beside("servers");
    std::fs::create_dir(&folder).unwrap();
    let openssl = |arguments: &str| {
        let common = "req -x509 -newkey rsa:2048 -nodes -days 2";
        let output = Command::new("openssl")
            .args(common.split(' ').chain(arguments.split(' ')))
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    openssl("-subj /CN=authority -keyout ca.key -out ca.pem");
    openssl(
        "-subj /CN=server -keyout own.key -out own.pem -CA ca.pem -CAkey ca.key -addext \
         subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    );
    std::fs::write(
        folder.join("both.pem"),
        ["own.key", "own.pem"].map(|name| std::fs::read(folder.join(name)).unwrap()).concat(),
    )
    .unwrap();
    let tls = [
        "--tlsMode=requireTLS",
        "--tlsCertificateKeyFile=both.pem",
        "--tlsCAFile=ca.pem",
        "--tlsAllowConnectionsWithoutCertificates",
        "--auth",
    ];
    let _server = mongod(&folder, port, &tls);
    let url = |user: &str| {
        format!(
            "mongodb://{user}127.0.0.1:{port}/game?authSource=admin&tls=true&tlsCAFile={}",
            folder.join("ca.pem").display()
        )
    };
    let add_user = |by: &str, name: &str, role: Document| {
        let admin = Client::with_uri_str(
            url(by)
                .replace("authSource=admin&", if by.is_empty() { "" } else { "authSource=admin&" }),
        )
        .unwrap()
        .database("admin");
        admin
            .run_command(doc! { "createUser": name, "pwd": "hu@sh", "roles": [role] })
            .run()
            .unwrap();
    };
    add_user("", "root", doc! { "role": "root", "db": "admin" });
    add_user("root:hu%40sh@", "writer", doc! { "role": "readWrite", "db": "game" });
    add_user("root:hu%40sh@", "reader", doc! { "role": "read", "db": "game" });

    let expected = everything(on(&url("writer:hu%40sh@"), &project));
    assert_eq!(
        everything(super::with_no_checkout(&url("reader:hu%40sh@"), &TestProject::new(&[]))),
        expected
    );
    let error = |url: &str| {
        json(on(url, &project), &["index", "--full"])["error"]["message"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let place = format!("MongoDB at mongodb://127.0.0.1:{port}/game");
    assert_eq!(error(&url("writer:wrong@")), format!("{place} refused the user name or password"));
    assert_eq!(error(&url("reader:hu%40sh@")), format!("{place} does not allow this"));
    let untrusted = error(&format!("mongodb://127.0.0.1:{port}/game?tls=true"));
    assert!(
        untrusted.contains("cannot be reached") && untrusted.contains("certificate"),
        "{untrusted}"
    );
}
