//! Chinese, Japanese and Korean dates, respelled with Latin marks: `2024年1月5日 下午3时` as `2024 1 5 pm 3:`.

use std::fmt::Write;

const WEEKDAYS: &str = "一二三四五六日天月火水木金土";

fn numeral(c: char) -> Option<u32> {
    "〇一二三四五六七八九十".chars().position(|known| known == c).map(|at| at as u32).or((c == '零').then_some(0))
}

pub(crate) fn respell(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            // What follows is a weekday, unless a week's number came before.
            '周' | '週' if out.ends_with(|last: char| last.is_ascii_digit()) => out.push('w'),
            '周' | '週' | '期' | '(' if chars.next_if(|next| WEEKDAYS.contains(*next)).is_some() => out.push(' '),
            '年' | '月' | '日' | '号' | '秒' | '第' | '度' | '份' | '星' | '午' | '년' | '월' | '일' | '초' => {
                out.push(' ')
            }
            '时' | '時' | '点' | '分' | '시' | '분' => out.push(':'),
            '季' => out.push('q'),
            '上' | '前' => out.push_str(" am "),
            '下' | '後' => out.push_str(" pm "),
            _ if let Some(first) = numeral(c) => {
                let rest = std::iter::from_fn(|| chars.next_if(|&next| numeral(next).is_some()).and_then(numeral));
                let digits: Vec<u32> = std::iter::once(first).chain(rest).collect();
                // Writing to a String cannot fail.
                let _ = match digits[..] {
                    [10, ones] => write!(out, "1{ones}"),
                    [tens, 10] => write!(out, "{tens}0"),
                    [tens, 10, ones] => write!(out, "{tens}{ones}"),
                    _ => digits.iter().try_for_each(|digit| write!(out, "{digit}")),
                };
            }
            _ => out.push(c),
        }
    }
    out
}
