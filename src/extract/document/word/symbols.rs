//! The characters of the fonts that draw something else than their codes say.

/// The font Symbol from code 0x20, and from code 0xA0.
const SYMBOL: [&str; 2] = [
    " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
];
/// The Wingdings that carry a meaning: faces, stars, arrows, ticks and crosses. Each run begins at
/// its code.
const WINGDINGS: [(u32, &str); 8] = [
    (0x4A, "☺😐☹"),
    (0x6C, "●❍■□"),
    (0xA7, "▪☐"),
    (0xAB, "★"),
    (0xD8, "➢"),
    (0xDF, "←→↑↓↖↗↙↘←→↑↓"),
    (0xEF, "⇦⇨⇧⇩⬄"),
    (0xFB, "✗✓☒☑"),
];
/// Stands for any other symbol, so that the text around it stays apart.
const UNKNOWN: char = '□';

/// Whether a font is one of symbols.
pub fn is_symbol_font(font: &str) -> bool {
    font == "Symbol" || font.starts_with("Wingdings") || font == "Webdings"
}

/// The character that `font` draws for a code. Word may add 0xF000 to the codes of a symbol font.
pub fn character(font: &str, code: u32) -> char {
    let own = if code >> 8 == 0xF0 { code & 0xFF } else { code };
    let runs: &[(u32, &str)] = match font {
        _ if own > 0xFF || own == 0x20 || own == code && !is_symbol_font(font) => {
            return char::from_u32(own).unwrap_or(UNKNOWN);
        }
        "Symbol" => &[(0x20, SYMBOL[0]), (0xA0, SYMBOL[1])],
        "Wingdings" => &WINGDINGS,
        _ => &[],
    };
    let in_run = |(first, run): &(u32, &str)| run.chars().nth(own.checked_sub(*first)? as usize);
    runs.iter().find_map(in_run).unwrap_or(UNKNOWN)
}
