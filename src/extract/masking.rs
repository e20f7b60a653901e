//! Takes the secrets out of what was extracted from a file, before anything stores it.
//!
//! A text file is masked before it is parsed. This pass finds what only structure shows, such as
//! a column called `password`. It runs on every format.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::record::{Extraction, Fields, Key, Kind, Record, RecordId, Target, Value};
use crate::util::secrets::{self, Context, MASK, Replacer};

/// No shorter text holds both a name and a secret, or a key with a form of its own.
const MIN_TEXT_BYTES: usize = 10;
/// How much of an object is searched for the settings of a server, for each password in it.
const MAX_NEARBY_BYTES: usize = 4096;

/// Masks an extraction. `found` are the secrets that were taken out of its text before parsing.
pub fn mask_extraction(
    extraction: &mut Extraction,
    found: Vec<String>,
    context: Context,
    is_text_masked: bool,
) {
    let mut more = Vec::new();
    if !is_text_masked {
        more.extend(secrets::secrets_in(&extraction.source, context).map(String::from));
    }
    if !context.is_code {
        more.extend(in_column_names(&extraction.records, context));
        let tables = extraction.records.chunk_by(|a, b| a.kind == b.kind && a.parent == b.parent);
        for columns in tables.filter(|records| records[0].kind == Kind::Column) {
            in_header_rows(columns, context, &mut more);
        }
        in_described_columns(&extraction.records, context, &mut more);
        extraction.records.iter_mut().for_each(|record| mask_record(record, context, &mut more));
    }
    // An ordinary word that was masked before parsing may mean something else elsewhere.
    let distinctive = || found.iter().chain(&more).filter(|secret| secrets::looks_made_up(secret));
    if let Some(replacer) = Replacer::new(distinctive().chain(&more)) {
        mask_texts(extraction, &replacer);
    }
    if let Some(replacer) = Replacer::new(distinctive()) {
        mask_names(extraction, &replacer);
    }
    let mut seen = FxHashSet::default();
    extraction.secrets =
        found.into_iter().chain(more).filter(|secret| seen.insert(secret.clone())).collect();
}

/// Masks a value and all that is in it, and adds the secrets to `found`. `names` are the value's
/// own name and another that may describe it. `nearby` gives the settings around the value.
pub fn mask_value(
    names: [&str; 2],
    value: &mut Value,
    context: Context,
    nearby: &dyn Fn() -> String,
    found: &mut Vec<String>,
) {
    let is_secret =
        |text: &str| names.iter().any(|name| secrets::is_secret(name, text, context, nearby));
    match value {
        Value::Text(text) if text.len() >= 4 && is_secret(text) => {
            found.push(std::mem::replace(text, MASK.into()))
        }
        Value::Text(text) if text.len() >= MIN_TEXT_BYTES || context.is_key_store => {
            let masked = secrets::mask(std::mem::take(text), context);
            *text = masked.text;
            found.extend(masked.secrets);
        }
        Value::Int(1000..) | Value::Written(_)
            if secrets::may_name_secret(names[0]) && is_secret(&value.to_string()) =>
        {
            found.push(std::mem::replace(value, MASK.into()).to_string());
        }
        Value::List(items) => {
            items.iter_mut().for_each(|item| mask_value(names, item, context, nearby, found))
        }
        Value::Map(fields) => mask_fields(names[0], fields, context, found),
        _ => {}
    }
}

fn mask_record(record: &mut Record, context: Context, found: &mut Vec<String>) {
    mask_fields(&record.name, &mut record.fields, context, found);
    found.extend(
        (record.name.len() >= MIN_TEXT_BYTES)
            .then(|| secrets::secrets_in(&record.name, context))
            .into_iter()
            .flatten()
            .map(String::from),
    );
}

/// Masks the fields of the record or object called `holder`. A value is named by its field, by the
/// holder and the field together, or by a label in an earlier field, as in a list of settings.
fn mask_fields(holder: &str, fields: &mut Fields, context: Context, found: &mut Vec<String>) {
    let is_telling = |(name, value): (&str, &Value)| {
        secrets::may_name_secret(name) || value.as_text().is_some_and(secrets::may_name_secret)
    };
    let is_suspect = secrets::may_name_secret(holder) || fields.iter().any(is_telling);
    let settings = if is_suspect { Value::Map(fields.clone()).to_string() } else { String::new() };
    let settings = &settings[..settings.floor_char_boundary(MAX_NEARBY_BYTES)];
    let mut label = String::new();
    for (name, value) in fields.iter_mut() {
        // The holder is written as the section of an INI file, which may name a server.
        let nearby = || format!("{settings} [{holder}] {name}");
        let is_random = |value: &Value| value.as_text().is_some_and(secrets::looks_random);
        let other = match () {
            () if !is_suspect => String::new(),
            () if secrets::is_value_field(name) && !label.is_empty() => label.clone(),
            () if secrets::is_value_field(name) => holder.to_owned(),
            // A line of dialogue may speak of a password, and be followed by the id of its sound.
            () if !is_random(value) => String::new(),
            () if label.is_empty() => format!("{holder} {name}"),
            () => label.clone(),
        };
        mask_value([name, &other], value, context, &nearby, found);
        // A note that speaks of the setting does not replace the setting's name.
        if let Some(text) = value.as_text()
            && is_suspect
            && secrets::may_name_secret(text)
            && (label.is_empty() || label.contains(' ') || !text.contains(' '))
        {
            text.clone_into(&mut label);
        }
    }
}

/// The secrets among the names of columns. In a list of settings with no header, the first setting
/// is taken for those names.
fn in_column_names(records: &[Record], context: Context) -> impl Iterator<Item = String> {
    let pairs =
        records.windows(2).filter(|pair| pair.iter().all(|record| record.kind == Kind::Column));
    let is_secret = move |pair: &&[Record]| {
        secrets::looks_random(&pair[1].name)
            && secrets::is_secret(&pair[0].name, &pair[1].name, context, &String::new)
    };
    pairs.filter(is_secret).map(|pair| pair[1].name.clone())
}

/// Finds the secrets in one table's further header rows. In a list of settings, the first few
/// settings may be taken for the types and descriptions of the columns.
fn in_header_rows(columns: &[Record], context: Context, found: &mut Vec<String>) {
    fn cells<'a>(column: &'a Record, field: &str) -> Vec<&'a str> {
        match column.fields.get(field) {
            Some(Value::List(items)) => items.iter().filter_map(Value::as_text).collect(),
            value => Vec::from_iter(value.and_then(Value::as_text)),
        }
    }
    for field in ["type", "description", "note", "header"] {
        let labels = cells(&columns[0], field);
        for column in &columns[1..] {
            let values = cells(column, field);
            // Empty cells are not kept, so the rows line up only where the counts are equal.
            let holds_values =
                values.len() == labels.len() && secrets::is_value_field(&column.name);
            for (row, value) in values.into_iter().enumerate() {
                let labels = match () {
                    () if holds_values => &labels[row..=row],
                    () if secrets::looks_random(value) => &labels[..],
                    () => continue,
                };
                if labels.iter().any(|name| secrets::is_secret(name, value, context, &String::new))
                {
                    found.push(value.to_owned());
                }
            }
        }
    }
}

/// Finds the secrets in columns whose description tells what their name does not.
fn in_described_columns(records: &[Record], context: Context, found: &mut Vec<String>) {
    let mut described: FxHashMap<_, Vec<(&str, &str)>> = FxHashMap::default();
    for record in records {
        if record.kind == Kind::Column {
            // The description of a key column may be the first name in a list of settings.
            if let Some(description) = record.fields.text("description")
                && secrets::may_name_secret(description)
                && !record.fields.has("key")
            {
                described.entry(&record.parent).or_default().push((&record.name, description));
            }
        } else if let Some(columns) = described.get(&record.parent) {
            let nearby = || Value::Map(record.fields.clone()).to_string();
            for (name, description) in columns {
                let value = record.fields.text(name).filter(|value| {
                    secrets::looks_made_up(value)
                        && secrets::is_secret(description, value, context, &nearby)
                });
                found.extend(value.map(String::from));
            }
        }
    }
}

fn mask_texts(extraction: &mut Extraction, replacer: &Replacer) {
    let moved = moved_offsets(replacer.find(&extraction.source));
    replacer.mask(&mut extraction.source);
    for record in &mut extraction.records {
        record.span = record.span.take().map(|span| moved(span.start)..moved(span.end));
        [&mut record.summary]
            .into_iter()
            .chain(&mut record.title)
            .for_each(|text| replacer.mask(text));
        record.fields = masked_fields(std::mem::take(&mut record.fields), replacer);
    }
    extraction.problems.iter_mut().for_each(|problem| replacer.mask(&mut problem.message));
}

/// Returns a function from an offset in a text to that offset after `spans` are masked.
fn moved_offsets(spans: Vec<Range<usize>>) -> impl Fn(u32) -> u32 {
    let mut growth = 0;
    let mut after = |span: &Range<usize>| {
        growth += MASK.len() as isize - span.len() as isize;
        (span.clone(), span.end.saturating_add_signed(growth))
    };
    let ends: Vec<(Range<usize>, usize)> = spans.iter().map(&mut after).collect();
    move |offset| {
        let before = &ends[..ends.partition_point(|(span, _)| span.start < offset as usize)];
        before.last().map_or(offset, |(span, new_end)| {
            (new_end + (offset as usize).saturating_sub(span.end)) as u32
        })
    }
}

fn masked_fields(mut fields: Fields, replacer: &Replacer) -> Fields {
    fn visit(value: &mut Value, replacer: &Replacer) {
        match value {
            Value::Text(text) => replacer.mask(text),
            Value::List(items) => items.iter_mut().for_each(|item| visit(item, replacer)),
            Value::Map(fields) => *fields = masked_fields(std::mem::take(fields), replacer),
            _ => {}
        }
    }
    fields.iter_mut().for_each(|(_, value)| visit(value, replacer));
    let is_secret = |name: &str| secrets::looks_made_up(name) && !replacer.find(name).is_empty();
    if !fields.iter().any(|(name, _)| is_secret(name)) {
        return fields;
    }
    fields
        .iter()
        .map(|(name, value)| (if is_secret(name) { MASK } else { name }, value.clone()))
        .collect()
}

fn mask_names(extraction: &mut Extraction, replacer: &Replacer) {
    let masked_id = |id: &RecordId, path: &str| match id.as_str().strip_prefix(path) {
        Some(inside) => {
            let mut inside = inside.to_owned();
            replacer.mask_name(&mut inside);
            RecordId::of_path(&(path.to_owned() + &inside))
        }
        None => id.clone(),
    };
    for (record, ordinal) in extraction.records.iter_mut().zip(0..).skip(1) {
        record.id = masked_id(&record.id, &record.path);
        record.parent = record.parent.as_ref().map(|parent| masked_id(parent, &record.path));
        record.at.iter_mut().for_each(|at| replacer.mask_name(at));
        if !replacer.find(&record.name).is_empty() {
            replacer.mask_name(&mut record.name);
            extraction.keys.push((Key::name(&record.name), ordinal));
        }
    }
    extraction.mentions.retain(|mention| match &mention.target {
        Target::Symbol { .. } => true,
        target => replacer.find(&format!("{target:?}")).is_empty(),
    });
}

#[cfg(test)]
mod tests {
    use crate::extract::testing::extract;

    #[track_caller]
    fn check(path: &str, text: &str, kept: &str) {
        let mut extraction = extract(path, text);
        assert_eq!(std::mem::take(&mut extraction.secrets), ["hunter2hunter2"], "{path}");
        extraction.keys.clear();
        let stored = format!("{extraction:?}");
        assert!(
            !stored.contains("hunter") && stored.contains("REDACTED") && stored.contains(kept),
            "{stored}"
        );
    }

    #[test]
    fn a_secret_that_only_the_structure_shows_is_masked_everywhere() {
        let filler = "x".repeat(135);
        check(
            "accounts.csv",
            "id,user,password\n1,admin,hunter2hunter2\n2,guest,swordfish\n",
            "swordfish",
        );
        check("settings.csv", "key,value\nvolume,0.5\napi_key,hunter2hunter2\n", "volume");
        check("keys.csv", "api_key,owner\nhunter2hunter2,tools\n", "tools");
        check(
            "a.json",
            r#"[{"name": "ApiKey", "type": "text", "value": "hunter2hunter2"}]"#,
            "ApiKey",
        );
        check(
            "a.yaml",
            &format!("login:\n  note: {filler}\n  password:\n    - hunter2hunter2\n"),
            "login",
        );
        check(
            "a.py",
            "PASSWORD = 'hunter2hunter2'\n# hunter2hunter2 is the old one\ndef login(): pass\n",
            "login()",
        );
        let map = r#"<map><properties>
            <property name="password" type="string" value="hunter2hunter2"/></properties></map>"#;
        check("a.tmx", map, "password");
        let asset = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &11400000\n\
            MonoBehaviour:\n  m_Name: Net\n  servers:\n  - apiKey: hunter2hunter2\n    \
            region: eu\n";
        check("Net.asset", asset, "region");
    }

    #[test]
    fn the_holder_of_a_value_may_name_it() {
        let asset = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &11400000\n\
            MonoBehaviour:\n  m_Name: Facebook\n  clientTokens:\n  - hunter2hunter2\n";
        check("Facebook.asset", asset, "clientTokens");
        check("a.yaml", "api_keys: [hunter2hunter2]\n", "api_keys");
        check("a.yaml", "apiKey: {android: hunter2hunter2}\n", "android");
        check("a.json", r#"{"apiKey": {"quest": "hunter2hunter2"}}"#, "quest");
        for (path, text) in [
            ("a.ini", "[mysql]\nuser=root\npassword=bluefish\n"),
            ("a.yaml", "game:\n  database:\n    host: db\n    password: bluefish\n"),
            ("a.json", r#"{"mysql": {"user": "root", "password": "bluefish"}}"#),
            ("a.csv", "setting,dev,prod\nport,1,2\ndb_password,,bluefish\n"),
            ("a.sh", "export STEAM_PASS=bluefish\n"),
        ] {
            let extraction = extract(path, text);
            assert_eq!(extraction.secrets, ["bluefish"], "{text}");
            assert!(!format!("{:?}", (extraction.records, extraction.source)).contains("blue"));
        }
    }

    #[test]
    fn game_data_is_left_as_it_is() {
        for (path, text) in [
            ("secrets.csv", "id,name,room,reward\nsecret_1a,Hidden,e1m1_room2,sword2h_01\n"),
            ("doors.csv", "id,name,password\n1,lab,door_code_01\n2,vault,level2boss\n"),
            ("text.csv", "key,en,de\nUI_OK,Fine,Gut\nLOGIN_DB_PASSWORD,Code,Kennwort\n"),
            ("a.json", r#"{"teleport": 12, "password": "swordfish", "secret": "level2boss"}"#),
            ("a.json", r#"{"apiKey": {"__uuid__": "9f8e7d6c5b4a39281706"}}"#),
            ("a.ini", "[mysql]\nuser=root\n[door]\npassword=swordfish\n"),
        ] {
            assert_eq!(extract(path, text).secrets, [""; 0], "{text}");
        }
    }
}
