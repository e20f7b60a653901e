//! Writes the sample project's workbooks and design documents: `cargo run --example sample-files`.

mod documents;
mod workbooks;

use std::path::Path;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("sample-project");
    let files = [
        ("data/Cards.xlsx", workbooks::cards()?),
        ("data/Enemies.xlsx", workbooks::enemies()?),
        ("data/Statuses.xlsx", workbooks::statuses()?),
        ("design/Combat.docx", documents::write(documents::COMBAT)?),
        ("design/关卡设计.docx", documents::write(documents::LEVELS)?),
    ];
    for (path, bytes) in files {
        let file = root.join(path);
        std::fs::create_dir_all(file.parent().unwrap_or(&root))?;
        std::fs::write(file, bytes)?;
    }
    Ok(())
}
