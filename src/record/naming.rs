//! What the names of tables and columns say. Extractors and the linker must agree on this, so it is
//! in one place.

use crate::record::Value;
use crate::util::text::is_listed;
use crate::util::words::{self, Run};

/// This many rows are enough to judge what a column holds.
pub const SAMPLE_ROWS: usize = 100;

const ID_WORDS: &str = "id ids key keys ref refs uid idx";
const UNSPACED_ID_WORDS: &str = "编号 編號 序号 索引 番号 번호";
const TABLE_WORDS: &str = "tb tbl dt dr table tables config configs cfg conf data info list def";
const UNSPACED_TABLE_WORDS: &str = "表 配置 数据 信息 列 テーブル マスタ";

/// The words of a name in lower case, with each run of Chinese as one.
pub fn words_of(name: &str) -> Vec<String> {
    let split = |run: Run<'_>| match run {
        Run::Word(word) => words::parts(word),
        Run::Unspaced(run) => vec![run.to_owned()],
    };
    words::runs(name).flat_map(split).collect()
}

/// Whether a layer or object of a level is named as what nobody can walk through.
pub fn is_wall_name(name: &str) -> bool {
    is_listed("walls wall collision collisions 墙 墙壁 碰撞", &name.trim().to_lowercase())
}

/// Whether a sheet still has the name that its program gave it.
pub fn is_default_sheet_name(name: &str) -> bool {
    const STEMS: &str =
        "sheet 工作表 hoja feuil tabelle foglio planilha blad лист シート 시트 arkusz";
    is_listed(
        STEMS,
        &name.trim_end_matches(|c: char| c.is_ascii_digit() || c == ' ').to_lowercase(),
    )
}

/// What a table is about: `TbItemConfig`, `items` and `Item` give `item`, and `道具配置表` gives `道具`.
pub fn table_subject(name: &str) -> String {
    let mut words = words_of(name);
    while words.len() > 1 && words.last().is_some_and(|word| is_listed(TABLE_WORDS, word)) {
        words.pop();
    }
    let start = usize::from(words.len() > 1 && is_listed(TABLE_WORDS, &words[0]));
    singular(without_endings(&words[start..].concat(), UNSPACED_TABLE_WORDS))
}

/// Whether a column's name or description says that it holds ids.
pub fn is_id_like(name: &str) -> bool {
    let words = significant_words(name);
    words.last().is_some_and(|last| {
        is_listed(ID_WORDS, last) || UNSPACED_ID_WORDS.split(' ').any(|word| last.ends_with(word))
    })
}

/// Whether a column's name says that it counts the rows of one id, as the levels of a skill do.
pub fn names_step(name: &str) -> bool {
    const WORDS: &str = "\
        level lv lvl tier rank grade star stage step phase wave round day floor index seq sequence \
        order slot line page difficulty quality rarity lang language locale \
        等级 級 级 级别 阶 阶段 阶数 星级 星 品质 难度 波次 层 层数 序号 顺序 レベル 레벨";
    significant_words(name).last().is_some_and(|last| {
        WORDS
            .split_whitespace()
            .any(|word| word == singular(last) || !word.is_ascii() && last.ends_with(word))
    })
}

/// The key of a row from its parts, such as `1001,2`.
pub fn composite_key(parts: impl Iterator<Item = Option<String>>) -> String {
    parts.map(Option::unwrap_or_default).collect::<Vec<_>>().join(",")
}

/// The part of a key before its first comma.
pub fn first_key_part(key: &str) -> &str {
    key.split(',').next().unwrap_or(key)
}

/// The subject of a table that is named after another table and one of its columns, as
/// `skill_result` is.
pub fn qualified_subject(table: &str, column: &str) -> String {
    singular(&(table_subject(table) + &column_words(column).concat()))
}

/// The subjects that a table of this name answers to. `Item_2` may be one part of the table `Item`.
pub fn table_subjects(name: &str) -> impl Iterator<Item = String> {
    let whole = name.trim_end_matches(|c: char| c.is_ascii_digit() || " _-()".contains(c));
    let is_part = whole != name && !whole.is_empty() && !is_default_sheet_name(name);
    [table_subject(name)].into_iter().chain(is_part.then(|| table_subject(whole)))
}

/// Whether a property's name says that it leads to another level.
pub fn names_levels(name: &str) -> bool {
    const WORDS: &str = "\
        level scene map room stage zone area world dungeon target dest destination next exit goto \
        warp portal teleport respawn leads link 关卡 场景 地图";
    words_of(name).iter().any(|word| has_listed(WORDS, word))
}

/// What a column's name, description or type says about dates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DateName {
    /// Nothing.
    Other,
    /// It may mean a date, or an amount as `cast_time` does.
    DateOrDuration,
    /// It can only mean a date.
    Date,
}

/// What a name says about dates. Its last word decides: `start_date` holds a date, and
/// `start_items` does not.
pub fn date_name(name: &str) -> DateName {
    const DATES: &str = "\
        date datetime timestamp birthday birthdate dob born deadline since until created updated \
        modified published released expires expiry datum fecha 日期 生日 年月日 日付 날짜";
    const TIMES: &str = "\
        time day start begin end open close from to at on when release launch expire expiration \
        时间 時間 日 开始 结束 截止 上线 下线 上架 下架 日時";
    let words = significant_words(name);
    let is_among = |word: &String, listed: &str| {
        listed.split_whitespace().any(|listed| {
            listed == singular(word)
                || listed == word
                || !listed.is_ascii() && word.ends_with(listed)
        })
    };
    match words.as_slice() {
        [.., last] if is_among(last, DATES) => DateName::Date,
        // `created_at`, `date_start` and `date_of_birth`.
        [.., before, last] if is_among(before, DATES) && is_among(last, TIMES) => DateName::Date,
        [first, second, ..] if first == "date" && (second == "of" || second.ends_with("ed")) => {
            DateName::Date
        }
        [.., last] if is_among(last, TIMES) => DateName::DateOrDuration,
        _ => DateName::Other,
    }
}

/// Whether a column's name or description says that each cell is a list.
pub fn names_list(name: &str) -> bool {
    words_of(name).last().is_some_and(|last| {
        ["list", "array", "arr"].contains(&last.as_str())
            || ["列表", "数组"].iter().any(|word| last.ends_with(word))
    })
}

/// Whether a name says no more than "the id".
pub fn is_bare_id(name: &str) -> bool {
    let rest = column_words(name).concat();
    is_id_like(name)
        && !name.ends_with(char::is_numeric)
        && ["", "唯一", "unique", "主"].contains(&rest.as_str())
}

/// The words of a column's name that say what it refers to: `BulletSoundId0` gives `bullet`,
/// `sound`.
pub fn column_words(name: &str) -> Vec<String> {
    let mut words = significant_words(name);
    while words.last().is_some_and(|last| is_listed(ID_WORDS, last)) {
        words.pop();
    }
    if let Some(last) = words.last_mut() {
        *last = UNSPACED_ID_WORDS
            .split(' ')
            .find_map(|word| last.strip_suffix(word))
            .unwrap_or(last)
            .to_owned();
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The subjects that a column may be named after, the whole name first and then ever shorter
/// endings of it.
pub fn column_subjects(name: &str) -> Vec<String> {
    let words = column_words(name);
    let mut subjects = Vec::new();
    for (index, word) in words.iter().enumerate().skip(words.len().saturating_sub(4)) {
        // Chinese has no spaces, so any ending of two characters or more may be the word.
        let cuts = if word.is_ascii() { 1 } else { word.chars().count().saturating_sub(1).max(1) };
        let endings =
            word.char_indices().take(cuts).filter(|(at, _)| word.len() - at <= 24 || *at == 0);
        subjects.extend(
            endings.map(|(at, _)| singular(&[&word[at..], &words[index + 1..].concat()].concat())),
        );
    }
    subjects
}

/// The subjects that a name begins with, as `itemReward` does with `item`. `ItemPrice` is about the
/// item, and names none.
pub fn leading_subjects(name: &str) -> Vec<String> {
    let words = column_words(name);
    match words.as_slice() {
        _ if names_measure(name) => Vec::new(),
        [only] if !only.is_ascii() => {
            only.char_indices().skip(2).take(3).map(|(at, _)| only[..at].to_owned()).collect()
        }
        _ => {
            (1..words.len().min(3)).rev().map(|count| singular(&words[..count].concat())).collect()
        }
    }
}

/// Whether a name says that its value measures or describes something, and so is no id.
pub fn names_measure(name: &str) -> bool {
    const MEASURES: &str = "\
        count num number amount qty quantity price value weight rate chance level lv exp max min \
        limit time type quality name desc 数量 价格 权重 概率 等级 上限 类型 品质 名称";
    column_words(name).iter().any(|word| has_listed(MEASURES, &singular(word)))
}

/// Without the remarks in brackets, and the numbers and list words at the end.
fn significant_words(name: &str) -> Vec<String> {
    let mut words = words_of(name.split(['(', '（', '\n', '，']).next().unwrap_or(name));
    let is_idle = |word: &String| {
        word.starts_with(char::is_numeric)
            || ["list", "array", "arr", "列表"].contains(&word.as_str())
    };
    while words.len() > 1 && words.last().is_some_and(is_idle) {
        words.pop();
    }
    words.last_mut().into_iter().for_each(|last| *last = without_endings(last, "列表").to_owned());
    words
}

fn without_endings<'a>(mut text: &'a str, endings: &str) -> &'a str {
    while let Some(rest) = endings
        .split(' ')
        .find_map(|ending| text.strip_suffix(ending))
        .filter(|rest| !rest.is_empty())
    {
        text = rest;
    }
    text
}

fn singular(word: &str) -> String {
    match word {
        _ if word.len() <= 3 || ["ss", "us"].iter().any(|ending| word.ends_with(ending)) => {
            word.to_owned()
        }
        _ if let Some(stem) = word.strip_suffix("ies") => format!("{stem}y"),
        _ if ["sses", "tuses", "nuses", "xes", "ches", "shes", "oes"]
            .iter()
            .any(|ending| word.ends_with(ending)) =>
        {
            word[..word.len() - 2].to_owned()
        }
        _ => word.strip_suffix('s').unwrap_or(word).to_owned(),
    }
}

/// A cell's value as a key. The key `1.10` keeps its last digit.
pub fn id_text(value: &Value) -> String {
    let plain =
        if matches!(value.typed(), Value::List(_)) { value } else { value.typed() }.to_string();
    let written = || Some(value.to_string()).filter(|written| written.starts_with(&plain));
    matches!(value.typed(), Value::Float(_)).then(written).flatten().unwrap_or(plain)
}

/// The ids that a cell may hold: itself, or the items of a list. In `1001:3|1002:5` only the first
/// of each pair is one.
pub fn ids_in(value: &Value) -> Vec<String> {
    let text = match value.typed() {
        Value::Int(number) => return vec![number.to_string()],
        // How it is written tells amounts from ids better, unless its separator is an unusual one.
        Value::List(_)
            if value.typed() != value
                && value.to_string().contains(|c| "|\n;；,，、#:：*×=_".contains(c)) =>
        {
            value.to_string()
        }
        Value::List(items) => {
            let of_item = |item: &Value| {
                ids_in(if let Value::List(pair) = item {
                    pair.first().unwrap_or(item)
                } else {
                    item
                })
            };
            return without_amounts(items.iter().flat_map(of_item).collect());
        }
        // `{"id": 1001, "count": 3}`, `{"1001": 3}` or `{"iron_ore": 3}`.
        Value::Map(fields) => {
            let own = fields.iter().find(|(name, _)| is_bare_id(name)).map(|(_, id)| ids_in(id));
            let is_number = |name: &str| name.parse::<u64>().is_ok();
            let has_numbers = fields.iter().any(|(name, _)| is_number(name));
            // `{"item_id": 1001}` describes one thing, and its names are no ids.
            let is_record = has_numbers || fields.iter().any(|(name, _)| is_id_like(name));
            let keys =
                fields.iter().map(|(name, _)| name).filter(|name| is_number(name) || !is_record);
            return own.unwrap_or_else(|| keys.map(String::from).collect());
        }
        Value::Null | Value::Bool(_) => return Vec::new(),
        _ => value.to_string(),
    };
    let levels: [&[char]; 4] = [&['|', '\n'], &[';', '；'], &[',', '，', '、'], &['#']];
    let text = text
        .replace("],[", "|")
        .replace("},{", "|")
        .replace("),(", "|")
        .replace("]]", "|")
        .replace("}}", "|");
    let is_numbers = text.chars().all(|c| !c.is_alphabetic());
    let outer = levels
        .into_iter()
        .take(if is_numbers { 4 } else { 3 })
        .find(|marks| text.contains(*marks))
        .unwrap_or_default();
    let first = |item: &str| {
        item.split(|c: char| ";,，:：*×=".contains(c) || c == '#' && is_numbers)
            .next()
            .unwrap_or(item)
            .trim_matches(|c: char| c.is_whitespace() || "[]{}()\"'".contains(c))
            .to_owned()
    };
    without_amounts(text.split(outer).map(first).filter(|id| !id.is_empty()).collect())
}

/// Whether a cell lists words that could be ids, as `flour,egg` and `{"flour": 2}` do.
pub fn lists_words(value: &Value) -> bool {
    let is_listing = match value.typed() {
        Value::Text(text) => text.len() < 1000 && text.contains(['|', ';', ',', '，']),
        other => matches!(other, Value::List(_) | Value::Map(_)),
    };
    let is_word =
        |id: &String| id.starts_with(char::is_alphabetic) && !id.contains(char::is_whitespace);
    is_listing && Some(ids_in(value)).is_some_and(|ids| !ids.is_empty() && ids.iter().all(is_word))
}

/// The numbers of a cell that lists nothing else, with those that [`ids_in`] takes for amounts.
/// Empty where a sign or the shape of its groups shows that they are amounts.
pub fn listed_numbers(value: &Value) -> Vec<String> {
    let text = value.to_string();
    let is_separator = |c: char| c.is_whitespace() || "|;；,，、#[]{}()".contains(c);
    if !text.chars().all(|c| c.is_ascii_digit() || is_separator(c)) {
        return Vec::new();
    }
    let numbers: Vec<String> =
        text.split(is_separator).filter(|number| !number.is_empty()).map(String::from).collect();
    let between =
        text.trim_matches(is_separator).split(|c: char| c.is_ascii_digit()).map(str::trim);
    let mut signs = between.filter(|sign| !sign.is_empty());
    let is_flat = signs.next().is_none_or(|first| signs.all(|sign| sign == first));
    let are_alike =
        numbers.iter().all(|number| is_distinctive(number) && number.len() == numbers[0].len());
    if is_flat || are_alike { numbers } else { Vec::new() }
}

/// `1001,5` is five of one thing, as every second number is much shorter than the one before it.
fn without_amounts(items: Vec<String>) -> Vec<String> {
    let is_pair = |pair: &[String]| {
        let [id, amount] = pair else { return false };
        amount.len() + 2 <= id.len() && amount.bytes().all(|byte| byte.is_ascii_digit())
    };
    if items.chunks(2).all(is_pair) { items.into_iter().step_by(2).collect() } else { items }
}

/// Whether an id is a way of writing "none".
pub fn is_no_reference(id: &str) -> bool {
    ["0", "-1", "null", "nil", "none", "n/a", "无", "空"].contains(&id.to_lowercase().as_str())
        || !id.contains(char::is_alphanumeric)
}

/// Whether an id is unlikely to be written somewhere by chance.
pub fn is_distinctive(id: &str) -> bool {
    if id.bytes().all(|byte| byte.is_ascii_digit()) {
        return id.len() >= 4;
    }
    let is_token = id.starts_with(char::is_alphabetic)
        && id.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    is_token && id.len() >= 5 && words_of(id).len() > 1
}

/// How a title is looked for in prose: by its first two words, or in Chinese its first two
/// characters.
pub fn title_opening(title: &str) -> Option<String> {
    let mut runs = words::runs(title);
    match (runs.next()?, runs.next()) {
        (Run::Unspaced(run), _) => words::pairs(run).next().map(String::from),
        (Run::Word(first), Some(Run::Word(second))) => {
            Some(format!("{first} {second}").to_lowercase())
        }
        (Run::Word(only), _) => (only.len() >= 3).then(|| only.to_lowercase()),
    }
}

/// Whether the name of a column or property says that it holds the names of files or classes. A
/// bare word is never taken for one by its value alone.
pub fn names_files(name: &str) -> bool {
    const WORDS: &str = "\
        asset prefab pfb res resource path file icon image img sprite texture tex pic portrait \
        avatar model mesh material anim animation effect fx vfx sfx sound soundtrack audio music \
        bgm scene level map script class behaviour behavior handler blueprint font \
        资源 预制 路径 文件 图标 图片 贴图 模型 动画 特效 音效 音乐 场景 脚本 类名";
    words_of(name).iter().any(|word| {
        has_listed(WORDS, word) || is_listed(WORDS, word.strip_suffix('s').unwrap_or(word))
    })
}

/// Whether a word is in a list. A Chinese word of the list counts anywhere in a run of characters.
fn has_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word || !listed.is_ascii() && word.contains(listed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_and_the_table_it_is_named_after_share_a_subject() {
        for (column, table) in [
            ("BulletSoundId0", "Sound"),
            ("reward_item_ids", "TbItemConfig"),
            ("status", "Statuses"),
            ("enemy_id_list", "DT_Enemies"),
            ("UIGroupId", "UIGroupTable"),
            ("掉落道具编号(可多个)", "道具配置表"),
            ("技能ID列表", "技能表"),
        ] {
            assert!(
                column_subjects(column).contains(&table_subject(table)),
                "{column}: {:?}",
                column_subjects(column)
            );
        }
        assert!(!column_subjects("ItemCount").contains(&table_subject("Item")));
    }

    #[test]
    fn a_cell_may_list_ids_with_or_without_amounts() {
        for cell in [
            "1001|1002",
            "1001, 1002",
            "[1001;1002]",
            "1001:3|1002:5",
            "1001,3;1002,5",
            "[1001,3],[1002,5]",
            "1001*3，1002*5",
            "1001,3,1002,5",
            "1001#3|1002#5",
            "1001#1002",
        ] {
            assert_eq!(ids_in(&cell.into()), ["1001", "1002"], "{cell}");
        }
        for cell in ["1001,3", "1001#3", "[[1001,3000]]"] {
            assert_eq!(ids_in(&cell.into()), ["1001"], "{cell}");
        }
    }
}
