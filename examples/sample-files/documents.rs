//! Two design documents. In their text here, `#` begins a heading and `|` a table's row.

use std::io::Cursor;

use docx_rs::{Docx, Paragraph, Run, Style, StyleType, Table, TableCell, TableRow};

use crate::Outcome;

pub const COMBAT: &str = "\
# Combat
A fight is one hero against one enemy, turn by turn, until either has no health left.
## Turns
The hero draws five cards and has three energy. Unplayed cards are discarded in Battle.end_turn.
## Block
Block absorbs damage before health does, and is lost at the start of its owner's turn. Guard is \
    its only source.
## Burn
Burn deals 2 damage at the end of its bearer's turn, for three turns. Fireball applies it, \
    through IgniteSkill.
## Weak
A unit under Weak deals a quarter less damage, rounded down.
# Balance
A card should give about five points for each energy that it costs.
|Enemy|Turns to win|Health lost
|Crypt Bat|1|3
|Skeleton|2|5
|Ember Golem|5|25";

pub const LEVELS: &str = "\
# 关卡流程
玩家从营地出发，穿过墓穴，在祭坛前挑战首领。每场战斗胜利后可以选择一张奖励卡牌。
## 营地
营地是安全区域，玩家可以在篝火旁恢复生命值。
## 墓穴
墓穴里有骷髅（2001）和蝙蝠（2002）。打开宝箱可以获得火球术（1004）。
# 首领
余烬魔像（2003）免疫灼烧，生命值低于一半时会转为防御，见 Enemy.choose_intent。
|阶段|生命值|行为
|一|60至31|每回合攻击
|二|30以下|一半概率防御";

pub fn write(text: &str) -> Outcome<Vec<u8>> {
    let heading = |level: usize, size: usize| {
        let style = Style::new(format!("Heading{level}"), StyleType::Paragraph)
            .name(format!("heading {level}"));
        style.size(size).bold().outline_lvl(level - 1)
    };
    let paragraph = |text: &str| Paragraph::new().add_run(Run::new().add_text(text));
    let row = |line: &&str| {
        TableRow::new(
            line.split('|')
                .skip(1)
                .map(|cell| TableCell::new().add_paragraph(paragraph(cell)))
                .collect(),
        )
    };
    let mut document = Docx::new().add_style(heading(1, 36)).add_style(heading(2, 28));
    let lines: Vec<&str> = text.lines().collect();
    for block in lines.chunk_by(|above, below| above.starts_with('|') && below.starts_with('|')) {
        document = match block[0].split_once("# ") {
            _ if block[0].starts_with('|') => {
                document.add_table(Table::new(block.iter().map(row).collect()))
            }
            Some((marks, title)) => document
                .add_paragraph(paragraph(title).style(&format!("Heading{}", marks.len() + 1))),
            None => document.add_paragraph(paragraph(block[0])),
        };
    }
    let mut bytes = Cursor::new(Vec::new());
    document.build().pack(&mut bytes)?;
    Ok(bytes.into_inner())
}
