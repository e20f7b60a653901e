//! Turns the glyphs that fonts use into the letters that people type.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

/// Each radical that has no compatibility form, followed by the character that looks the same. The
/// pairs are those of Unicode's `EquivalentUnifiedIdeograph.txt`.
const RADICALS: &str = "\
    ⺁厂⺂乛⺃乚⺄乙⺅亻⺆冂⺈刀⺉刂⺊卜⺋㔾⺌小⺍小⺎兀⺏尣⺐尢⺒巳⺓幺⺔彑⺖忄⺗心\
    ⺘扌⺙攵⺛旡⺜日⺝月⺞歺⺟母⺠民⺡氵⺢氺⺣灬⺤爫⺥爫⺦丬⺧牛⺨犭⺩王⺫目⺬示⺭礻\
    ⺯糹⺰纟⺱罓⺲罒⺳㓁⺴冗⺶羊⺹耂⺺肀⺻聿⺼肉⺾艹⺿艹⻀艹⻁虎⻂衤⻃覀⻄西⻅见⻆角\
    ⻈讠⻉贝⻋车⻌辶⻍辶⻎辶⻏邑⻐钅⻑長⻒镸⻓长⻔门⻖阝⻗雨⻘青⻙韦⻚页⻛风⻜飞⻝食\
    ⻟飠⻠饣⻢马⻣骨⻤鬼⻥鱼⻦鸟⻧卤⻨麦⻩黄⻪黾⻫斉⻬齐⻭歯⻮齿⻯竜⻰龙⻱龜⻲亀⻳龟";

/// Replaces ligatures and radicals by their letters. Normalising everything would turn `10²` into
/// `102`.
pub fn as_typed(text: &str) -> String {
    let mut typed = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\u{2E80}'..='\u{2EFF}' => {
                let pair = RADICALS.chars().tuples().find(|(radical, _)| *radical == character);
                typed.push(pair.map_or(character, |(_, ideograph)| ideograph));
            }
            '\u{2F00}'..='\u{2FDF}' | '\u{F900}'..='\u{FEFC}'
                if character.is_alphabetic() || character < '\u{3000}' =>
            {
                typed.extend([character].into_iter().nfkc())
            }
            _ => typed.push(character),
        }
    }
    typed
}
