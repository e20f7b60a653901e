//! Writes Word's equations on one line, as a programmer would type them.

use itertools::Itertools;

use crate::extract::xml::Element;

/// The text of an equation or of any part of one.
pub fn text(element: &Element) -> String {
    let part = |name: &str| element.child(name).map(text).unwrap_or_default();
    let operand = |name: &str| enclosed(part(name));
    let script = |sign: &str, name: &str| match operand(name) {
        text if text.is_empty() => text,
        text => format!("{sign}{text}"),
    };
    let setting = |name: &str, default: &str| {
        let properties = element.child(&format!("{}Pr", element.name));
        properties.and_then(|own| own.value(name)).unwrap_or(default).to_owned()
    };
    let all = |name: &'static str| element.all(name).map(text);
    match element.name.as_str() {
        "t" => element.text.clone(),
        "del" => String::new(),
        "f" => format!("({}/{})", operand("num"), operand("den")),
        "sSup" | "sSub" | "sSubSup" => operand("e") + &script("_", "sub") + &script("^", "sup"),
        "sPre" => script("_", "sub") + &script("^", "sup") + " " + &part("e"),
        "limLow" => part("e") + &script("_", "lim"),
        "limUpp" => part("e") + &script("^", "lim"),
        "rad" if part("deg").is_empty() => format!("√({})", part("e")),
        "rad" => format!("({})^(1/{})", part("e"), operand("deg")),
        "nary" => {
            setting("chr", "∫") + &script("_", "sub") + &script("^", "sup") + " " + &operand("e")
        }
        "func" if part("e").starts_with('(') => part("fName") + &part("e"),
        "func" => format!("{}({})", part("fName"), part("e")),
        "d" => {
            setting("begChr", "(")
                + &all("e").join(&setting("sepChr", "|"))
                + &setting("endChr", ")")
        }
        "m" => format!("[{}]", all("mr").join("; ")),
        "mr" => all("e").join(", "),
        "eqArr" => all("e").join("; "),
        "oMathPara" => all("oMath").join("; "),
        _ => {
            let (mut line, mut follows_script) = (String::new(), false);
            for child in &element.children {
                let (text, has_script) = (text(child), child.name.starts_with("sS"));
                // Neither `2` before `10^3` nor `5` after it may become one of its digits.
                let would_join = line.ends_with(char::is_alphanumeric)
                    && (follows_script && text.starts_with(char::is_alphanumeric)
                        || has_script && text.starts_with(char::is_numeric));
                line.extend([if would_join { " " } else { "" }, &text]);
                follows_script = has_script || follows_script && text.is_empty();
            }
            line
        }
    }
}

/// Puts brackets around anything but one number, word or bracket.
pub fn enclosed(text: String) -> String {
    let inner = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let is_one = text.chars().all(|c| c.is_numeric() || c == '.')
        || text.chars().all(char::is_alphabetic)
        || inner.is_some_and(|inner| !inner.contains(['(', ')']));
    if is_one { text } else { format!("({text})") }
}
