//! Compares the replies of two environments, field by field.

use serde_json::Value;
use wildmatch::WildMatch;

use super::Tool;
use super::call::{Api, Reply};
use super::report::{Check, Kind};
use crate::runtime::Arguments;
use crate::support::{pointer, text};

/// The second environment, which gets each call that the first one got.
pub(crate) struct Against {
    pub(crate) api: Api,
    /// Fields that may differ, by name or by pointer.
    pub(crate) ignored: Vec<WildMatch>,
}

impl Against {
    pub(super) async fn compare(
        &self,
        tool: Tool<'_>,
        arguments: &Arguments,
        here: &Reply,
        check: &mut Check,
    ) {
        let there = match self.api.call(tool, arguments).await.reply {
            Ok(there) => there,
            Err(why) => {
                return check.fail(Kind::Differs, format!("the other API gave no reply: {why}"));
            }
        };
        match (&here.json, &there.json) {
            _ if here.status != there.status => {
                check.fail(
                    Kind::Differs,
                    format!("the status is {} here and {} there", here.status, there.status),
                );
            }
            (Ok(here), Ok(there)) => {
                let mut differences = Vec::new();
                self.walk("", Some(here), Some(there), &mut differences);
                check.fail_at(Kind::Differs, differences);
            }
            _ if here.body != there.body => check.fail(Kind::Differs, "the bodies differ"),
            _ => {}
        }
    }

    fn walk(
        &self,
        at: &str,
        here: Option<&Value>,
        there: Option<&Value>,
        found: &mut Vec<(String, String)>,
    ) {
        let name = at.rsplit('/').next().unwrap_or_default();
        if !at.is_empty()
            && self.ignored.iter().any(|ignored| ignored.matches(name) || ignored.matches(at))
        {
            return;
        }
        match (here, there) {
            (Some(Value::Object(here)), Some(Value::Object(there))) => {
                for key in here.keys().chain(there.keys().filter(|key| !here.contains_key(*key))) {
                    self.walk(
                        &format!("{at}/{}", pointer::escape(key)),
                        here.get(key),
                        there.get(key),
                        found,
                    );
                }
            }
            (Some(Value::Array(here)), Some(Value::Array(there))) => {
                if here.len() != there.len() {
                    found.push((
                        at.into(),
                        format!("has {} items here and {} there", here.len(), there.len()),
                    ));
                }
                for (index, (here, there)) in here.iter().zip(there).enumerate() {
                    self.walk(&format!("{at}/{index}"), Some(here), Some(there), found);
                }
            }
            // `1` and `1.0` are one number.
            (Some(Value::Number(a)), Some(Value::Number(b)))
                if (a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64() => {}
            _ if here == there => {}
            _ => found
                .push((at.into(), format!("is {} here and {} there", brief(here), brief(there)))),
        }
    }
}

fn brief(value: Option<&Value>) -> String {
    value.map_or("absent".into(), |value| text::shorten(&value.to_string(), 60).into_owned())
}
