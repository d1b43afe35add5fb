//! The mistakes that would otherwise show only when a real lead reached them.

use minijinja::machinery::{Instruction, get_compiled_template};
use minijinja::{ErrorKind, Value};

use super::engine::{ENGINE, is_misuse};
use super::{OF_LEAD, quote};
use crate::words::{Phrase, phrase};

pub fn check_names(
    template: &minijinja::Template<'_, '_>,
    variables: &[&str],
) -> Result<(), Phrase> {
    let is_known =
        |name: &str| variables.contains(&name) || ENGINE.globals().any(|(known, _)| known == name);
    if let Some(name) = template
        .undeclared_variables(false)
        .into_iter()
        .find(|name| !is_known(name))
    {
        let all = variables.join(", ");
        return Err(match with_brackets(template.source(), &name) {
            Some(spelling) => phrase!("template-minus", spelling),
            None if variables == OF_LEAD => {
                phrase!("template-unknown-field", name, all)
            }
            None => phrase!("template-unknown-name", name, all),
        });
    }
    let instructions = &get_compiled_template(template).instructions;
    let mut state = ENGINE.empty_state();
    let all: Vec<&Instruction<'_>> = (0..).map_while(|index| instructions.get(index)).collect();
    for (index, instruction) in all.iter().enumerate() {
        let trial = match instruction {
            Instruction::ApplyFilter(name, ..) => {
                state.apply_filter(name, &[]).err().zip(Some(name))
            }
            Instruction::PerformTest(name, ..) => {
                state.perform_test(name, &[]).err().zip(Some(name))
            }
            Instruction::CallMethod(name, ..) if !["cycle", "changed"].contains(name) => {
                return Err(phrase!("template-no-methods", name));
            }
            _ => None,
        };
        match trial.map(|(error, name)| (error.kind(), name)) {
            Some((ErrorKind::UnknownFilter, name)) => {
                return Err(phrase!("template-unknown-filter", name));
            }
            Some((ErrorKind::UnknownTest, name)) => {
                return Err(phrase!("template-unknown-test", name));
            }
            _ => {}
        }
        if let Instruction::ApplyFilter(name, Some(count @ 1..), _) = instruction {
            let first_argument = index.saturating_sub(usize::from(*count) - 1);
            try_filter(name, &all[first_argument..index])?;
        }
    }
    Ok(())
}

/// Tries a filter whose arguments are all constants, such as `map('uper')`, on a list and a text.
fn try_filter(name: &str, arguments: &[&Instruction<'_>]) -> Result<(), Phrase> {
    let text = Value::from("2027-01-01T10:00:00Z");
    for value in [Value::from(vec![text.clone()]), text] {
        let mut values = vec![value];
        for argument in arguments {
            let Instruction::LoadConst(constant) = argument else {
                return Ok(());
            };
            values.push(constant.clone());
        }
        match ENGINE.empty_state().apply_filter(name, &values) {
            Err(error) if is_misuse(&error) => {
                return Err(phrase!(
                    "template-misused-filter",
                    name,
                    error = quote(error)
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

/// Suggests `meta['form-url']` if `unknown` is the `url` of a `meta.form-url` in `source`.
fn with_brackets(source: &str, unknown: &str) -> Option<String> {
    let mut paths = source.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
    let path = paths.find(|path| path.split('-').skip(1).any(|part| part == unknown))?;
    let (table, name) = path.rsplit_once('.')?;
    Some(format!("{table}['{name}']"))
}
