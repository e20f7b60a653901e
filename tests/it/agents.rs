//! `init --agent`.

use expect_test::expect;

use crate::support::TestProject;

const FILES: [&str; 4] = [".mcp.json", ".cursor/mcp.json", ".vscode/mcp.json", ".codex/config.toml"];

fn register_all(project: &TestProject) -> String {
    let printed = project.run(&["init", "--agent", "claude,cursor,vscode,codex"]);
    assert!(!printed.contains("[exit"), "{printed}");
    FILES.map(|file| format!("--- {file}\n{}\n", project.read(file).trim_end())).concat()
}

#[test]
fn what_is_there_stays_and_a_second_time_changes_nothing() {
    let project = TestProject::new(&[
        (".mcp.json", "{\n    \"mcpServers\": {\n        \"editor\": {\"command\": \"bridge\"}\n    }\n}\n"),
        (".vscode/mcp.json", "{\n  // Ask before changing this.\n  \"inputs\": [],\n}\n"),
        (".codex/config.toml", "model = 'x' # the fast one\n\n[mcp_servers.editor]\ncommand = 'bridge'\n"),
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
    "#]]
    .assert_eq(&once);
    assert_eq!(register_all(&project), once);
}

#[test]
fn a_file_that_cannot_be_understood_is_left_alone() {
    for text in ["{\"mcpServers\": ", "[]", "{\"mcpServers\": 3}"] {
        let project = TestProject::new(&[(".mcp.json", text)]);
        let printed = project.run(&["init", "--agent", "claude"]);
        assert!(printed.contains("was left as it is") && printed.ends_with("[exit 2]\n"), "{printed}");
        assert_eq!(project.read(".mcp.json"), text);
    }
}
