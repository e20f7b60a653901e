//! Parses INI files, including Unreal's `+Key=` lines and repeated keys.

use super::tree::{Data, Invalid, Shape};

/// Parses an INI file. Fails if most of its lines are not settings.
pub fn parse(source: &str) -> Result<Data, Invalid> {
    let mut top: Vec<(String, Data)> = Vec::new();
    let (mut is_in_section, mut settings, mut unparsed) = (false, 0, 0);
    for (text, line) in source.lines().map(str::trim).zip(1..) {
        if text.is_empty() || text.starts_with([';', '#']) || text.starts_with("//") {
            continue;
        }
        if let Some(name) = text
            .strip_prefix('[')
            .and_then(|rest| rest.split([';', '#']).next()?.trim_end().strip_suffix(']'))
        {
            top.push((name.trim().to_owned(), Data::map(line, Vec::new())));
            is_in_section = true;
            continue;
        }
        let pairs = match top.last_mut() {
            Some((_, Data { shape: Shape::Map(pairs), .. })) if is_in_section => pairs,
            _ => &mut top,
        };
        match (text.split_once('=').or_else(|| text.split_once(": ")), pairs.last_mut()) {
            (Some((name, value)), _) => {
                let value = value.trim();
                let quoted = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                pairs.push((
                    name.trim().trim_start_matches('+').to_owned(),
                    quoted.map_or_else(
                        || Data::guessed(line, value),
                        |text| Data::scalar(line, text),
                    ),
                ));
                settings += 1;
            }
            // A value may go on over several lines.
            (None, Some((_, Data { shape: Shape::Scalar(value), .. }))) => {
                *value = format!("{value}\n{text}").into();
                unparsed += 1;
            }
            (None, _) => pairs.push((text.to_owned(), Data::scalar(line, ""))),
        }
        if unparsed > settings + 50 {
            break;
        }
    }
    if settings == 0 || unparsed > settings {
        Err(Invalid { cause: "most lines are no settings".into(), line: 1 })
    } else {
        Ok(Data::map(1, top))
    }
}
