//! Compares indexing a workbook with a baseline in which calamine only reads every cell.

use std::path::Path;

use calamine::{Reader, Xlsx, open_workbook};
use rust_xlsxwriter::Workbook;

use crate::{Outcome, measure};

const ROWS: u32 = 100_000;
const COLUMNS: u16 = 30;

/// Prints both times for a sparse workbook and for a large one.
pub fn compare() -> Outcome<()> {
    let project = tempfile::tempdir()?;
    let file = project.path().join("Items.xlsx");
    let mut corners = Workbook::new();
    corners.add_worksheet().write(0, 0, "near")?.write(1_048_575, 16_383, "far")?;
    corners.save(&file)?;
    println!("cells at A1 and XFD1048576");
    measure::against("calamine alone", project.path(), || read(&file))?;
    // A child process is charged with its parent's peak memory, so the large workbook is written
    // by a separate process.
    measure::in_child(&["write-table", &file.to_string_lossy()])?;
    println!("\n{ROWS} rows of {COLUMNS} columns");
    measure::against("calamine alone", project.path(), || read(&file))?;
    let index_dir = tempfile::tempdir()?;
    let run = |arguments: &[&str]| {
        measure::whole(measure::percept(project.path(), index_dir.path()).args(arguments))
    };
    run(&["show", "Items"])?;
    let (seconds, megabytes) = run(&["edit", "Items[100007]", "stat_4=101"])?;
    println!("editing one cell: {seconds:.2} s, {} MB\n", megabytes.unwrap_or_default());
    Ok(())
}

/// Writes a workbook like a table of items: ids, unique names, small and large numbers, fractions
/// and repeated words.
pub fn write(file: &Path) -> Outcome<()> {
    const WORDS: [&str; 8] = ["fire", "ice", "sword", "shield", "rare", "common", "火焰", "护盾"];
    let (mut book, mut random) = (Workbook::new(), fastrand::Rng::with_seed(1));
    let sheet = book.add_worksheet().set_name("Items")?;
    sheet.write_row(0, 0, ["id", "name"])?.write_row(
        0,
        2,
        (2..COLUMNS).map(|column| format!("stat_{column}")),
    )?;
    for row in 1..=ROWS {
        sheet.write(row, 0, 100_000 + row)?.write(
            row,
            1,
            format!("{} {row}", WORDS[random.usize(..8)]),
        )?;
        for column in 2..COLUMNS {
            match column % 4 {
                0 => sheet.write(row, column, random.u32(..100))?,
                1 => sheet.write(row, column, random.u32(..10_000))?,
                2 => sheet.write(row, column, f64::from(random.u32(..1000)) / 100.0)?,
                _ => sheet.write(row, column, WORDS[random.usize(..8)])?,
            };
        }
    }
    Ok(book.save(file)?)
}

fn read(file: &Path) -> Outcome<()> {
    let mut book: Xlsx<_> = open_workbook(file)?;
    for name in book.sheet_names() {
        let mut cells = book.worksheet_cells_reader(&name)?;
        while let Some(cell) = cells.next_cell()? {
            std::hint::black_box(cell);
        }
    }
    Ok(())
}
