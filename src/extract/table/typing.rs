//! Parses the text of cells into values, and checks values against declared types.
//!
//! A column is judged as a whole: one `25/04/2025` settles what `03/04/2025` means, and one `1,2,3`
//! shows that `1,2` is a list. Where nothing settles the meaning, the cell stays text and a problem
//! is reported.

use super::dates::{self, Confidence};
use super::flags;
use super::grid::Dialect;
use super::lists::ListFormat;
use super::model::{Column, Source, Table, TableRow, cell_name};
use super::numbers::{self, DecimalMark, Evidence, UNCALCULATED_MARK};
use crate::config::{DateOrder, TableRule};
use crate::extract::builder::Builder;
use crate::record::Value;
use crate::record::code::{
    AMBIGUOUS_DATE, AMBIGUOUS_NUMBER, BAD_VALUE, ERROR_VALUE, MAYBE_ROUNDED, UNCALCULATED,
};
use crate::record::declared::{Declared, type_of};
use crate::record::naming::{DateName, date_name, is_id_like, is_no_reference, names_list};
use crate::util::text::one_line;

/// Further faults of one column say nothing new.
const MAX_FAULTS: usize = 20;
/// This many cells of a column are enough to judge it by.
const SAMPLE_SIZE: usize = 2000;

/// Counts of what a column's texts look like.
#[derive(Clone, Default)]
struct ColumnStats {
    seen: usize,
    words: usize,
    points: usize,
    commas: usize,
    /// The counts of ambiguous cells such as `1.234` and `1,234`.
    ambiguous_points: usize,
    ambiguous_commas: usize,
    /// Some ambiguous cell is short before its comma, as `1,200` is and the list `100,200` is not.
    has_thousands: bool,
    /// Some ambiguous cell ends in zeroes that a fraction would not need, as `1.200` does.
    has_round_thousands: bool,
    /// A workbook stores some cells as numbers with a fraction, or a text has both separators.
    has_fractions: bool,
    dates: usize,
    /// The confidence of the surest date.
    confidence: Confidence,
    day_first: bool,
    month_first: bool,
}

/// How the cells of one column are parsed.
struct ColumnParser {
    declared: Option<Declared>,
    /// The decimal mark, or `None` if the file does not show it.
    mark: Option<DecimalMark>,
    reads_numbers: bool,
    /// The sign whose meaning in this column of a workbook is not clear.
    doubted: Option<char>,
    /// False for ids such as `1.10`.
    reads_fractions: bool,
    /// False where a comma separates the items of a list.
    reads_commas: bool,
    is_text_file: bool,
    has_dates: bool,
    order: Option<DateOrder>,
    list: Option<ListFormat>,
    /// How many cells have had each sort of fault.
    faults: [usize; 6],
}

/// Parses the table's text cells in place, and reports ambiguous and mistyped cells to `builder`.
pub fn parse_cells(
    table: &mut Table,
    dialect: Option<Dialect>,
    rule: &TableRule,
    builder: &mut Builder,
) {
    let mut all_stats = vec![ColumnStats::default(); table.columns.len()];
    for (column, value) in table.live_rows().flat_map(|row| &row.cells) {
        let stats = &mut all_stats[*column as usize];
        stats.has_fractions |= matches!(value, Value::Float(_));
        value.as_text().into_iter().for_each(|text| stats.add(text));
    }
    all_stats
        .iter_mut()
        .zip(&table.columns)
        .for_each(|(stats, column)| stats.discard_false_dates(column));
    let counts = |count: fn(&ColumnStats) -> usize| {
        all_stats
            .iter()
            .zip(&table.columns)
            .filter(|(stats, column)| may_hold_numbers(stats, column))
            .map(|(stats, _)| count(stats))
            .sum::<usize>()
    };
    let file_mark = match (
        counts(|stats| stats.points),
        counts(|stats| stats.commas),
        dialect.map(|dialect| dialect.separator),
    ) {
        _ if let Some(mark) = rule.decimal => {
            Some(if mark == ',' { DecimalMark::Comma } else { DecimalMark::Point })
        }
        (1.., _, _) => Some(DecimalMark::Point),
        (0, 1.., Some(b';' | b'\t')) => Some(DecimalMark::Comma),
        // `1.200` in one column of a workbook and `0,5` in another explain each other.
        (0, 1.., None) if counts(|stats| stats.ambiguous_points) > 0 => Some(DecimalMark::Comma),
        (_, _, Some(b';')) => None,
        _ => Some(DecimalMark::Point),
    };
    let (day_first, month_first) = (
        all_stats.iter().any(|stats| stats.day_first),
        all_stats.iter().any(|stats| stats.month_first),
    );
    let file_order = rule.dates.or(order_of(day_first, month_first));
    let read = |(stats, column): (&ColumnStats, &Column)| {
        let is_text_file = dialect.is_some() || table.source == Source::Document;
        let mut parser = ColumnParser::of(stats, column, is_text_file, file_mark, file_order);
        let is_open = dialect.is_none() && rule.decimal.is_none() && parser.declared.is_none();
        if is_open && parser.mark == Some(DecimalMark::Point) {
            parser.judge_separators(stats, column);
        }
        parser
    };
    let mut parsers: Vec<ColumnParser> = all_stats.iter().zip(&table.columns).map(read).collect();
    for (index, parser) in parsers.iter_mut().enumerate() {
        let cells = table.live_rows().filter_map(|row| row.get(index)?.as_text());
        let cells = cells.filter(|text| unusable(text).is_none() && !is_no_reference(text));
        parser.list = ListFormat::of(&table.columns[index], cells, file_mark);
    }
    for row in table.rows.iter_mut().filter(|row| !row.is_commented_out) {
        for place in 0..row.cells.len() {
            let index = row.cells[place].0 as usize;
            let fault = parsers[index].convert(&mut row.cells[place].1);
            if let Some(fault) = fault {
                report(
                    fault,
                    &row.cells[place].1,
                    &table.columns[index],
                    row,
                    &mut parsers[index],
                    &table.name,
                    builder,
                );
            }
        }
    }
    for (column, parser) in table.columns.iter().zip(&parsers) {
        if let more @ 1.. = parser.faults[Fault::WrongType as usize].saturating_sub(MAX_FAULTS) {
            let message = format!(
                "{}.{} has {more} more that are no {}",
                table.name, column.name, column.type_
            );
            builder.problem(BAD_VALUE, None, message);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    WrongType,
    AmbiguousDate,
    AmbiguousNumber,
    Uncalculated,
    ErrorValue,
    Rounded,
}

fn report(
    fault: Fault,
    value: &Value,
    column: &Column,
    row: &TableRow,
    parser: &mut ColumnParser,
    table: &str,
    builder: &mut Builder,
) {
    parser.faults[fault as usize] += 1;
    if parser.faults[fault as usize] > if fault == Fault::WrongType { MAX_FAULTS } else { 1 } {
        return;
    }
    let (code, what) = match fault {
        Fault::WrongType => (BAD_VALUE, format!("is no {}", column.type_)),
        Fault::AmbiguousDate => (
            AMBIGUOUS_DATE,
            "may be day first or month first, so such cells stay text; set `dates` under \
             [[tables]] in percept.toml"
                .into(),
        ),
        Fault::AmbiguousNumber => (
            AMBIGUOUS_NUMBER,
            "may have a fraction or thousands, or be a list, so such cells stay text; set \
             `decimal` under [[tables]] in percept.toml, or give the column a type"
                .into(),
        ),
        Fault::Uncalculated => {
            (UNCALCULATED, "has no cached value; open the workbook and save it".into())
        }
        Fault::ErrorValue => (ERROR_VALUE, "is a formula's error".into()),
        Fault::Rounded => (
            MAYBE_ROUNDED,
            "has 16 digits or more, which a number cell cannot keep; make the column text".into(),
        ),
    };
    let shown = one_line(&value.to_string(), 60);
    builder.problem(
        code,
        row.line,
        format!("{table}!{} ({}): `{shown}` {what}", cell_name(column, row), column.name),
    );
}

fn order_of(day_first: bool, month_first: bool) -> Option<DateOrder> {
    (day_first != month_first).then_some(if day_first {
        DateOrder::DayFirst
    } else {
        DateOrder::MonthFirst
    })
}

/// Whether a column may hold numbers. Ids with a comma between them are a list, however much they
/// look like a fraction.
fn may_hold_numbers(stats: &ColumnStats, column: &Column) -> bool {
    match type_of(&column.type_) {
        declared @ Some(_) => numbers::is_number_type(declared),
        None => {
            // A studio's own type may be a point or a pair.
            let is_compound =
                !column.type_.is_empty() || column.flags.iter().any(|flag| flag.contains("sep="));
            stats.words == 0
                && !is_compound
                && ![&column.name, &column.description]
                    .iter()
                    .any(|label| is_id_like(label) || names_list(label))
        }
    }
}

impl ColumnStats {
    fn add(&mut self, text: &str) {
        // One late `1,2,3` still shows that `1,200` is a list.
        let is_judged = self.seen < SAMPLE_SIZE || text.contains(',');
        let evidence = if is_judged { numbers::evidence(text) } else { None };
        match evidence {
            Some(Evidence::Plain) => {}
            Some(Evidence::Only(DecimalMark::Point)) => self.points += 1,
            Some(Evidence::Only(DecimalMark::Comma)) => {
                self.commas += 1;
                self.has_fractions |= text.contains(['.', '%']);
            }
            Some(Evidence::Ambiguous(DecimalMark::Point)) => {
                self.ambiguous_points += 1;
                self.has_round_thousands |= text.ends_with('0');
            }
            Some(Evidence::Ambiguous(DecimalMark::Comma)) => {
                self.ambiguous_commas += 1;
                self.has_thousands |= text.find(',') < Some(3);
            }
            None if (is_judged || self.dates > 0)
                && let Some(readings) = dates::read(text) =>
            {
                self.dates += 1;
                self.confidence = self.confidence.max(readings.confidence);
                self.day_first |= readings.month_first.is_none();
                self.month_first |= readings.day_first.is_none();
            }
            None => self.words += usize::from(is_judged && !is_no_reference(text)),
        }
        self.seen += 1;
    }

    /// Counts numbers that only look like dates as words, so that they do not decide the file's
    /// order of day and month.
    fn discard_false_dates(&mut self, column: &Column) {
        if self.dates == 0 {
            return;
        }
        let labels = [&column.name, &column.description, &column.type_];
        let name =
            labels.into_iter().map(|label| date_name(label)).max().unwrap_or(DateName::Other);
        let is_text = type_of(&column.type_) == Some(Declared::Text);
        if is_text
            || self.dates <= self.words && name != DateName::Date
            || !self.confidence.suffices(name, self.words > 0)
        {
            self.words += std::mem::take(&mut self.dates);
            (self.day_first, self.month_first) = (false, false);
        }
    }
}

impl ColumnParser {
    fn of(
        stats: &ColumnStats,
        column: &Column,
        is_text_file: bool,
        file_mark: Option<DecimalMark>,
        file_order: Option<DateOrder>,
    ) -> ColumnParser {
        let declared = type_of(&column.type_).filter(|_| !column.is_part);
        let is_number = numbers::is_number_type(declared);
        let mark = match declared {
            // A column that is declared to hold fractions has them, whatever the other columns do.
            Some(Declared::Decimal) if stats.commas > 0 && stats.points == 0 => {
                Some(DecimalMark::Comma)
            }
            Some(Declared::Integer { .. }) if stats.ambiguous_points > 0 => {
                Some(DecimalMark::Comma)
            }
            Some(Declared::Integer { .. }) if stats.ambiguous_commas > 0 => {
                Some(DecimalMark::Point)
            }
            _ => file_mark,
        };
        let is_listing = !is_number
            && (!may_hold_numbers(stats, column)
                || mark == Some(DecimalMark::Point) && stats.commas > 0);
        ColumnParser {
            declared,
            mark,
            reads_numbers: is_number
                || is_text_file && declared != Some(Declared::Text)
                || declared.is_none() && stats.words == 0,
            doubted: None,
            reads_fractions: is_number || !is_id_like(&column.name),
            reads_commas: !is_listing,
            has_dates: stats.dates > 0,
            order: order_of(stats.day_first, stats.month_first).or(file_order),
            is_text_file,
            list: None,
            faults: [0; 6],
        }
    }

    /// Decides what the commas and points of an untyped column mean, where no separator of the file
    /// hints at its language.
    fn judge_separators(&mut self, stats: &ColumnStats, column: &Column) {
        if !may_hold_numbers(stats, column) {
            return;
        }
        if stats.commas > 0 && stats.points == 0 && stats.has_fractions {
            (self.mark, self.reads_commas) = (Some(DecimalMark::Comma), true);
        } else {
            let may_be_list =
                stats.commas > 0 || stats.ambiguous_commas > 0 && !stats.has_thousands;
            let may_be_grouped =
                stats.has_round_thousands && stats.points == 0 && !stats.has_fractions;
            self.doubted = if may_be_list { Some(',') } else { may_be_grouped.then_some('.') };
        }
    }

    fn convert(&self, value: &mut Value) -> Option<Fault> {
        if let Some(list) = &self.list {
            let typed = match value.as_text() {
                Some(text) if let Some(fault) = unusable(text) => return Some(fault),
                // A word or a dash for "none" is no item.
                Some(text)
                    if is_no_reference(text)
                        && !text.contains(|c: char| c.is_ascii_digit() || "[{".contains(c)) =>
                {
                    return None;
                }
                Some(text) => list.parse(text),
                None => list.wrap(value.clone()),
            };
            let is_rounded =
                matches!(value, Value::Int(number) if number.unsigned_abs() >= 10_u64.pow(15));
            *value = Value::written(value.to_string(), typed);
            return is_rounded.then_some(Fault::Rounded);
        }
        if let Value::Text(text) = value {
            match self.value_of(text) {
                Ok(Some(typed)) => *value = Value::written(std::mem::take(text), typed),
                Ok(None) => {}
                Err(fault) => return Some(fault),
            }
        }
        let fits = match (self.declared, value.typed()) {
            (_, Value::Int(number))
                if !self.is_text_file
                    && number.unsigned_abs() >= 10_u64.pow(15)
                    && value.typed() == value =>
            {
                return Some(Fault::Rounded);
            }
            (Some(Declared::Integer { is_signed }), Value::Int(number)) => {
                is_signed || *number >= 0
            }
            (Some(Declared::Decimal), Value::Int(_) | Value::Float(_))
            | (Some(Declared::Bool), Value::Bool(_) | Value::Int(0 | 1)) => true,
            (Some(Declared::Integer { .. } | Declared::Decimal), Value::Text(text)) => {
                is_no_reference(text) || is_code_number(text)
            }
            (Some(Declared::Bool), Value::Text(text)) => is_no_reference(text),
            (declared, _) => matches!(declared, None | Some(Declared::Text | Declared::Other)),
        };
        (!fits).then_some(Fault::WrongType)
    }

    fn value_of(&self, text: &str) -> Result<Option<Value>, Fault> {
        if let Some(fault) = unusable(text) {
            return Err(fault);
        }
        if self.has_dates
            && let Some(readings) = dates::read(text)
        {
            return readings
                .under(self.order)
                .map(|date| Some(date.into()))
                .ok_or(Fault::AmbiguousDate);
        }
        if let Some(flag) = self.flag(text) {
            return Ok(Some(Value::Bool(flag)));
        }
        // A workbook has a long id as text so that it stays unchanged.
        let is_long_id =
            !self.is_text_file && self.declared.is_none() && text.chars().count() >= 16;
        if !self.reads_numbers || is_long_id {
            return Ok(None);
        }
        if self.doubted.is_some_and(|sign| text.contains(sign)) {
            return Err(Fault::AmbiguousNumber);
        }
        let is_dotted_id = || {
            let number = numbers::parse(text, DecimalMark::Point);
            matches!(number, Some(Value::Float(id)) if id.fract() != 0.0)
                && self.mark != Some(DecimalMark::Comma)
        };
        if !self.reads_commas && text.contains([',', ' '])
            || !self.reads_fractions && is_dotted_id()
        {
            return Ok(None);
        }
        match (self.mark, self.mark.is_none().then(|| numbers::evidence(text)).flatten()) {
            (_, Some(Evidence::Ambiguous(_))) => Err(Fault::AmbiguousNumber),
            (_, Some(Evidence::Only(mark))) | (Some(mark), _) => Ok(numbers::parse(text, mark)),
            _ => Ok(numbers::parse(text, DecimalMark::Point)),
        }
    }

    fn flag(&self, text: &str) -> Option<bool> {
        // Words such as `yes` and `1` have other meanings, so they are flags only under a declared
        // type.
        match self.declared {
            Some(Declared::Bool) => flags::read_flag(text),
            None if self.is_text_file => flags::read_plain(text),
            _ => None,
        }
    }
}

/// The fault of a formula that gave no value.
fn unusable(text: &str) -> Option<Fault> {
    if text.starts_with('=') && text.ends_with(UNCALCULATED_MARK) {
        return Some(Fault::Uncalculated);
    }
    ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"]
        .contains(&text)
        .then_some(Fault::ErrorValue)
}

/// Whether a text such as `007`, `0x1F` or `1.5f` is a number to the game, although it stays text
/// here.
pub fn is_code_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
        || text.starts_with("0x")
        || text.strip_suffix('f').is_some_and(|number| number.parse::<f64>().is_ok())
}
