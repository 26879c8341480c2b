//! What people call their columns and rows.

/// What a column's name says about its being the time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum TimeName {
    /// `date`, `timestamp`
    Stamp,
    /// `week`, `t`: it may hold labels or plain numbers.
    Period,
    /// `order_date`, `response time`: only its cells can tell.
    Mention,
    /// `No`, `id`, or no name at all.
    Index,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum DatePart {
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
}

const STAMPS: &str = "date dates time times timestamp timestamps datetime ds ts dt epoch unixtime datum zeit zeitstempel \
                      yyyymmdd yyyymm fecha tijd 日期 时间 時間 日付 日時 年月 날짜 дата время";
const PERIODS: &str = "t period periode periodo step timestep index yearmonth yearweek 期间";
const INDICES: &str = "no nr n id idx i x row rowid num number obs unnamed0 序号 编号";
const PARTS: [(DatePart, &str); 8] = [
    (DatePart::Year, "year yr yyyy fy fiscalyear jahr année annee año ano anno jaar 年 年份 年度 год"),
    (DatePart::Quarter, "quarter qtr quartal trimestre 季度"),
    (DatePart::Month, "month mon mo mm monat mois mes mês mese maand 月 月份 месяц"),
    (DatePart::Week, "week wk weekno weeknumber isoweek kw woche semaine semana 周 周次"),
    (DatePart::Day, "day dy dd dayofmonth doy dayofyear tag jour día dia giorno dag 日 день"),
    (DatePart::Hour, "hour hr hh hourending stunde heure hora ora uur 时 小时 時"),
    (DatePart::Minute, "minute min mn minuto 分 分钟"),
    (DatePart::Second, "second sec ss sekunde 秒"),
];
const STARTS: &str =
    "from start begin beginning von ab beginn anfang début debut inicio início desde dal inizio van fra från";
const ENDS: &str = "to until till end ending bis ende fin fim hasta al fine tot til";
const TOTALS: &str = "total totals subtotal sum summe gesamt gesamtergebnis insgesamt totale totaal totaux somme average \
                      avg mean mittelwert durchschnitt moyenne promedio итого всего 合计 总计 小计 合計 總計 平均 합계";
const OUTCOMES: &str = "sales sold units qty quantity demand orders volume revenue turnover value y target count absatz \
                        menge umsatz ventes quantité ventas cantidad unidades vendite vendas verkoop 销量 销售额 数量 売上";

fn holds(list: &str, word: &str) -> bool {
    list.as_bytes().split(|&byte| byte == b' ').any(|known| known == word.as_bytes())
}

/// Lower case with only letters and digits, so that `Order Date` and `order_date` are one name.
pub(crate) fn folded(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether a column's name is of what people forecast, such as `Units sold`.
pub(crate) fn is_outcome(name: &str) -> bool {
    words(name).any(|word| holds(OUTCOMES, &word)) && !words(name).any(|word| word == "price")
}

pub(crate) fn time_name(name: &str) -> TimeName {
    let whole = folded(name.split(['(', '[']).next().unwrap_or(name));
    if holds(STAMPS, &whole) {
        TimeName::Stamp
    } else if holds(PERIODS, &whole) || part(name).is_some() {
        TimeName::Period
    } else if whole.is_empty() || holds(INDICES, &whole) || whole == "column1" {
        TimeName::Index
    } else if words(name).any(|word| holds(STAMPS, &word) || part(&word).is_some())
        || whole.ends_with("date")
        || name.ends_with("_at")
    {
        TimeName::Mention
    } else {
        TimeName::Other
    }
}

pub(crate) fn part(name: &str) -> Option<DatePart> {
    let name = folded(name);
    PARTS.iter().find(|(_, names)| holds(names, &name)).map(|&(part, _)| part)
}

/// `From (date)` and `Until (date)`, `IntervalStart` and `IntervalEnd`
pub(crate) fn are_start_and_end(first: &str, second: &str) -> bool {
    let is_named = |name: &str, list: &str| {
        let whole = folded(name);
        words(name).any(|word| holds(list, &word))
            || list.split(' ').any(|word| word.len() > 2 && (whole.starts_with(word) || whole.ends_with(word)))
    };
    is_named(first, STARTS) && is_named(second, ENDS)
}

/// `Total`, `Grand total`, `2023 Total`
pub(crate) fn is_total(cell: &str) -> bool {
    cell.len() < 60 && words(cell).next().into_iter().chain(words(cell).next_back()).any(|word| holds(TOTALS, &word))
}

/// `Total`, `Grand total`, but not `Total sales`
pub(crate) fn is_only_total(cell: &str) -> bool {
    is_total(cell) && words(cell).all(|word| holds(TOTALS, &word) || word == "grand" || word.parse::<u16>().is_ok())
}

/// `1) Provisional`, `* Estimate`, `© An office`
pub(crate) fn is_footnote(cell: &str) -> bool {
    let Some((mark, rest)) = cell.split_once(' ') else { return false };
    let bare = mark.trim_matches(['(', ')', '[', ']']);
    (bare.len() < mark.len() && bare.len() <= 2 || mark.starts_with(['*', '©', '†']))
        && rest.starts_with(char::is_alphabetic)
}
