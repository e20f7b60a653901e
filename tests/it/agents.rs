//! `init --agent`.

use expect_test::expect;

use crate::support::TestProject;

const FILES: [&str; 4] =
    [".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml"];

fn register_all(project: &TestProject) -> String {
    let printed = project.run(&["init", "--agent", "claude,cursor,vscode,codex"]);
    assert!(!printed.contains("[exit"), "{printed}");
    FILES.map(|file| format!("--- {file}\n{}\n", project.read(file).trim_end())).concat()
}

#[test]
fn what_is_there_stays_and_a_second_time_changes_nothing() {
    let project = TestProject::new(&[
        (
            ".mcp.json",
            "{\n    \"mcpServers\": {\n        \"editor\": {\"command\": \"bridge\"}\n    }\n}\n",
        ),
        (".vscode/mcp.json", "{\n  // Ask before changing this.\n  \"inputs\": [],\n}\n"),
        (
            ".codex/config.toml",
            "model = 'x' # the fast one\n\n[mcp_servers.editor]\ncommand = 'bridge'\n",
        ),
    ]);
    let once = register_all(&project);
    expect![[r#"
        --- .mcp.json
        {
            "mcpServers": {
                "editor": {"command": "bridge"},
                "percept": {
                    "type": "stdio",
                    "command": "percept",
                    "args": ["mcp"]
                }
            }
        }
        --- .cursor/mcp.json
        {
          "mcpServers": {
            "percept": {
              "type": "stdio",
              "command": "percept",
              "args": ["-C", "${workspaceFolder}", "mcp"]
            }
          }
        }
        --- .vscode/mcp.json
        {
          // Ask before changing this.
          "inputs": [],
          "servers": {
            "percept": {
              "type": "stdio",
              "command": "percept",
              "args": ["-C", "${workspaceFolder}", "mcp"]
            }
          },
        }
        --- .codex/config.toml
        model = 'x' # the fast one

        [mcp_servers.editor]
        command = 'bridge'

        [mcp_servers.percept]
        command = "percept"
        args = ["mcp"]
        env_vars = [
          "PERCEPT_CONFIG", "PERCEPT_INDEX_DIR", "PERCEPT_DATA_DIR", "PERCEPT_CACHE_DIR", "PERCEPT_AGENT",
          "PERCEPT_STORE", "PERCEPT_WORKSPACE", "PERCEPT_SUMMARY_CACHE",
          "PERCEPT_LLM_URL", "PERCEPT_LLM_MODEL", "PERCEPT_LLM_KEY", "PERCEPT_LLM_API",
          "PERCEPT_EMBED", "PERCEPT_EMBED_DIR", "PERCEPT_EMBED_URL", "PERCEPT_EMBED_MODEL", "PERCEPT_EMBED_KEY",
          "HF_ENDPOINT", "HF_TOKEN", "HF_HUB_OFFLINE", "HF_HUB_DOWNLOAD_TIMEOUT",
          "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
          "SSL_CERT_FILE", "SSL_CERT_DIR", "P4CONFIG",
          "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT",
        ]
    "#]]
    .assert_eq(&once);
    assert_eq!(register_all(&project), once);
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    for text in ["{\"mcpServers\": ", "[]", "{\"mcpServers\": 3}"] {
        let project = TestProject::new(&[(".mcp.json", text)]);
        let printed = project.run(&["init", "--agent", "claude"]);
        assert!(
            printed.contains("was left as it is") && printed.ends_with("[exit 2]\n"),
            "{printed}"
        );
        assert_eq!(project.read(".mcp.json"), text);
    }
}

#[test]
fn codex_is_told_to_pass_on_every_variable_also_where_it_was_registered_earlier() {
    let project =
        TestProject::new(&[(".codex/config.toml", "[mcp_servers.percept]\ncommand = 'own'\n")]);
    assert!(project.run(&["init", "--agent", "codex"]).contains("trusted"));
    let config: toml::Table = project.read(".codex/config.toml").parse().unwrap();
    let server = &config["mcp_servers"]["percept"];
    assert_eq!(server["command"].as_str(), Some("own"));
    let sources = TestProject::at(&std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))
        .paths_on_disk();
    let sources: String =
        sources.iter().filter_map(|path| std::fs::read_to_string(path).ok()).collect();
    for found in regex::Regex::new(r#""((?:PERCEPT|HF)_[A-Z_]+)""#).unwrap().captures_iter(&sources)
    {
        let is_passed = server["env_vars"].as_array().unwrap().contains(&found[1].into());
        // Only `serve` has a token.
        assert!(is_passed || &found[1] == "PERCEPT_TOKEN", "{}", &found[1]);
    }
}
