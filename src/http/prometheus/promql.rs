//! The part of PromQL that is understood: selectors, their comparison with a number, and arithmetic on plain numbers.

use std::sync::LazyLock;

use promql_parser::label::{METRIC_NAME, MatchOp, Matcher};
use promql_parser::parser::{Expr, VectorSelector, token};
use regex::Regex;

use crate::error::{Error, Kind, Result};

/// The parser recurses over what it builds, so a query's length outside its strings is bounded.
const MAX_SYNTAX_BYTES: usize = 1000;
const MAX_QUERY_BYTES: usize = 64 << 10;

static STRINGS_AND_COMMENTS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""(\\.|[^"\\])*"|'(\\.|[^'\\])*'|`[^`]*`|#[^\r\n]*"#).expect("a valid pattern"));

/// How many regular expressions parsing the text would compile.
pub(crate) fn count_patterns(text: &str) -> usize {
    if text.contains('~') { STRINGS_AND_COMMENTS.replace_all(text, "").matches('~').count() } else { 0 }
}

#[derive(Debug)]
pub(crate) enum PromQuery {
    Scalar(f64),
    /// With the comparisons that its samples go through, in order.
    Selector(Selector, Vec<Comparison>),
}

/// Of a sample with a number.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Comparison {
    holds: fn(&f64, &f64) -> bool,
    number: f64,
    is_number_first: bool,
    /// With `bool`, it gives 0 or 1 and drops the metric's name, instead of dropping samples.
    pub gives_truth: bool,
}

impl Comparison {
    pub(crate) fn apply(self, sample: f64) -> Option<f64> {
        let (left, right) = if self.is_number_first { (self.number, sample) } else { (sample, self.number) };
        let holds = (self.holds)(&left, &right);
        if self.gives_truth { Some(holds.into()) } else { holds.then_some(sample) }
    }
}

fn comparing(operator: token::TokenId) -> Option<fn(&f64, &f64) -> bool> {
    Some(match operator {
        token::T_EQLC => f64::eq,
        token::T_NEQ => f64::ne,
        token::T_GTR => f64::gt,
        token::T_GTE => f64::ge,
        token::T_LSS => f64::lt,
        token::T_LTE => f64::le,
        _ => return None,
    })
}

#[derive(Debug)]
pub(crate) struct Selector(Vec<Matcher>);

impl PromQuery {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        let is_long = text.len() > MAX_SYNTAX_BYTES;
        if text.len() > MAX_QUERY_BYTES
            || is_long && STRINGS_AND_COMMENTS.replace_all(text, "").len() > MAX_SYNTAX_BYTES
        {
            return Err(bad_data("the query is too long; send one selector"));
        }
        let expr = promql_parser::parser::parse(text).map_err(|cause| bad_data(format!("parse error: {cause}")))?;
        Self::of(expr).ok_or_else(|| {
            bad_data(
                "lagcast answers selectors, such as sales:predicted{ml_forecast=\"yhat\"}, and their comparison with a \
                 number. For other PromQL, have a Prometheus scrape /prometheus/federate",
            )
        })
    }

    fn of(expr: Expr) -> Option<Self> {
        let scalar = |expr: Box<Expr>| match Self::of(*expr)? {
            Self::Scalar(number) => Some(number),
            Self::Selector(..) => None,
        };
        match expr {
            Expr::Paren(inner) => Self::of(*inner.expr),
            Expr::NumberLiteral(number) => Some(Self::Scalar(number.val)),
            Expr::Unary(negated) => Some(Self::Scalar(-scalar(negated.expr)?)),
            Expr::Binary(binary) if let Some(holds) = comparing(binary.op.id()) => {
                let gives_truth = binary.return_bool();
                let (selector, mut comparisons, number, is_number_first) =
                    match (Self::of(*binary.lhs)?, Self::of(*binary.rhs)?) {
                        (Self::Scalar(left), Self::Scalar(right)) => {
                            return Some(Self::Scalar(holds(&left, &right).into()));
                        }
                        (Self::Selector(selector, earlier), Self::Scalar(number)) => (selector, earlier, number, false),
                        (Self::Scalar(number), Self::Selector(selector, earlier)) => (selector, earlier, number, true),
                        (Self::Selector(..), Self::Selector(..)) => return None,
                    };
                comparisons.push(Comparison { holds, number, is_number_first, gives_truth });
                Some(Self::Selector(selector, comparisons))
            }
            Expr::Binary(binary) => {
                let (left, right) = (scalar(binary.lhs)?, scalar(binary.rhs)?);
                Some(Self::Scalar(match binary.op.id() {
                    token::T_ADD => left + right,
                    token::T_SUB => left - right,
                    token::T_MUL => left * right,
                    token::T_DIV => left / right,
                    _ => return None,
                }))
            }
            Expr::VectorSelector(VectorSelector { name, matchers, offset: None, at: None })
                if matchers.or_matchers.is_empty() =>
            {
                let name = name.map(|name| Matcher::new(MatchOp::Equal, METRIC_NAME, &name));
                Some(Self::Selector(Selector(name.into_iter().chain(matchers.matchers).collect()), Vec::new()))
            }
            _ => None,
        }
    }
}

impl Selector {
    pub(crate) const EVERYTHING: Self = Self(Vec::new());

    pub(crate) fn parse(text: &str) -> Result<Self> {
        match PromQuery::parse(text)? {
            PromQuery::Selector(selector, comparisons) if comparisons.is_empty() => Ok(selector),
            _ => Err(bad_data("`match[]` must be a selector, such as sales:actual")),
        }
    }

    /// The one metric that it names, if it does.
    pub(crate) fn name(&self) -> Option<&str> {
        let exact = self.0.iter().find(|matcher| matcher.name == METRIC_NAME && matcher.op == MatchOp::Equal);
        exact.map(|matcher| matcher.value.as_str())
    }

    /// Whether series of this name could match, whatever their other labels.
    pub(crate) fn admits_name(&self, name: &str) -> bool {
        self.0.iter().all(|matcher| matcher.name != METRIC_NAME || matcher.is_match(name))
    }

    /// A label that is absent counts as empty, as it does in Prometheus.
    pub(crate) fn matches(&self, labels: &[(&str, &str)]) -> bool {
        self.0.iter().all(|matcher| {
            matcher.is_match(labels.iter().find(|(name, _)| *name == matcher.name).map_or("", |(_, value)| value))
        })
    }
}

pub(crate) fn bad_data(detail: impl Into<String>) -> Error {
    Error::new(Kind::Malformed, "bad_data", detail)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_four_matchers_apply_and_patterns_are_anchored() {
        let labels = [(METRIC_NAME, "sales:actual"), ("key", "north")];
        let matches = |text| Selector::parse(text).unwrap().matches(&labels);
        for text in [r#"{key="north"}"#, r#"sales:actual{key!="south",shop=""}"#, r#"({key=~"n.*",key!~"orth"})"#] {
            assert!(matches(text), "{text}");
        }
        for text in [r#"sales:predicted{key="north"}"#, r#"{key=~"ort"}"#, r#"sales:actual{key!~"nor.*"}"#] {
            assert!(!matches(text), "{text}");
        }
    }

    #[test]
    fn other_promql_is_refused_and_never_answered_in_part() {
        for text in
            ["rate(a[5m])", "sum(a)", "a[1h]", "a offset 1h", "a @ 5", "a * 2", "-a", "a or b", "a > b", "a{", ""]
        {
            assert_eq!(PromQuery::parse(text).unwrap_err().code, "bad_data", "{text}");
        }
    }

    #[test]
    fn the_longest_query_does_not_overflow_the_stack() {
        assert!(matches!(PromQuery::parse(&format!("1{}", "+1".repeat(499))), Ok(PromQuery::Scalar(500.0))));
        assert!(PromQuery::parse(&format!("1{}", "+1".repeat(20_000))).is_err());
        assert!(PromQuery::parse(&format!("a{{key=~\"{}\"}}", "00042|".repeat(2000))).is_ok());
    }
}
