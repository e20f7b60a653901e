//! Stop words, which hold a sentence together and say nothing about its subject.

const ENGLISH: &str = "a about after all an and any are as at be before by can do does for from \
    has have how i if in into is it its me my of on or should so some that the their them then \
    there these they this to up was we what when where which while who why will with";
const CHINESE_CHARACTERS: &str = "的了是在和与或吗呢么怎什哪里个这那有要用把被时候如何";
const CHINESE_WORDS: &str = "之后 以后 之前 以前 然后 一下 一个 一些 哪些 这些 那些 这种 这样 怎样 \
    多少 为什么 是不是 可以 我们 自己";

/// Whether `word`, in any letter case, is a stop word.
pub fn is_filler(word: &str) -> bool {
    if word.is_ascii() {
        ENGLISH.split(' ').any(|filler| filler.eq_ignore_ascii_case(word))
    } else {
        word.chars().all(|character| CHINESE_CHARACTERS.contains(character))
            || CHINESE_WORDS.split(' ').any(|filler| filler == word)
    }
}
