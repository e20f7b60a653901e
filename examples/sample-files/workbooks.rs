//! Three workbooks, each with another kind of header, as three designers would make them.

use rust_xlsxwriter::{Color, DocProperties, ExcelDateTime, Format, Note, Workbook};

use crate::Outcome;

/// Names, types and descriptions, with a declared key.
pub fn cards() -> Outcome<Vec<u8>> {
    let grid = "\
id|name|cost|damage|skill_class|status_id|text
int|string|int|int|string|int#ref=Statuses|string
编号|名称|费用|数值|技能脚本|附加状态|卡面描述
1001|Strike|1|6|StrikeSkill||Deal 6 damage.
1002|Guard|1|5|GuardSkill||Gain 5 block.
1003|Mend|1|4|HealSkill||Restore 4 health.
1004|Fireball|2|8|IgniteSkill|3001|Deal 8 damage and apply Burn.
1005|Hex|1|2|HexSkill|3002|Apply Weak for 2 turns.";
    let mut book = workbook("Cards", grid, 0..3)?;
    let note = Note::new("Damage dealt, block gained or health restored.").add_author_prefix(false);
    book.worksheet_from_index(0)?.insert_note(0, 3, &note)?;
    Ok(book.save_to_buffer()?)
}

/// A title above one row of names. Its keys are told by those names alone.
pub fn enemies() -> Outcome<Vec<u8>> {
    let grid = "\
Enemies of the crypt

id|name|max_health|attack|reward_card_ids|immune_status_id
2001|Skeleton|24|5|1001,1002|
2002|Crypt Bat|12|3|1003|
2003|Ember Golem|60|9|1004,1005|3001";
    Ok(workbook("Enemies", grid, 2..3)?.save_to_buffer()?)
}

/// A marker column, and a row that is commented out.
pub fn statuses() -> Outcome<Vec<u8>> {
    let grid = "\
##var|id|name|turns|script|text
##type|int|string|int|string|string
##|编号|名称|持续回合|脚本|说明
|3001|Burn|3|res://src/statuses/burn_status.gd|灼烧：每回合受到2点伤害。
|3002|Weak|2|res://src/statuses/weak_status.gd|虚弱：造成的伤害降低四分之一。
##|3003|Frozen|1||冰冻：跳过一回合。";
    Ok(workbook("Statuses", grid, 0..3)?.save_to_buffer()?)
}

fn workbook(name: &str, grid: &str, header: std::ops::Range<u32>) -> Outcome<Workbook> {
    let mut book = Workbook::new();
    // A fixed date, so that a second run writes the same bytes.
    book.set_properties(
        &DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2025, 1, 1)?),
    );
    let sheet = book.add_worksheet().set_name(name)?;
    let (plain, shaded) =
        (Format::new(), Format::new().set_bold().set_background_color(Color::RGB(0xDDE6F0)));
    for (line, row) in grid.lines().zip(0..) {
        let format = if header.contains(&row) { &shaded } else { &plain };
        for (cell, column) in line.split('|').zip(0..).filter(|(cell, _)| !cell.is_empty()) {
            match cell.parse::<u32>() {
                Ok(number) => sheet.write_with_format(row, column, number, format)?,
                Err(_) => sheet.write_with_format(row, column, cell, format)?,
            };
        }
    }
    sheet.set_freeze_panes(header.end, 0)?.autofit();
    Ok(book)
}
