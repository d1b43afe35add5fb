//! Running a template with operators of our own. minijinja has no hook for them, so each of their
//! instructions is replaced by a call to a test or a filter.

use std::collections::BTreeMap;

use minijinja::machinery::{self, Instruction, Instructions, get_compiled_template};
use minijinja::{AutoEscape, Environment, Error, Value};

use super::compare::{IN, LINK_OF_CHAIN, NOT_IN};
use super::wording::CONCATENATE;

/// Tells minijinja not to keep a test or a filter in one of its numbered slots.
const NO_SLOT: u8 = u8::MAX;
/// These are in the order of minijinja's `CompareOp`, which it does not export.
const TESTS_IN_CHAINS: [&str; 8] = ["==", "!=", "<", "<=", ">", ">=", IN, NOT_IN];

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Text,
    TextForPeople,
    Html,
    /// The result is a lone expression's value, with its type.
    Value,
}

pub fn run(
    engine: &Environment<'_>,
    template: &minijinja::Template<'_, '_>,
    variables: &Value,
    goal: Goal,
) -> Result<Value, Error> {
    let compiled = get_compiled_template(template);
    let main = rewrite(&compiled.instructions, goal);
    let mut blocks = BTreeMap::new();
    for (name, block) in &compiled.blocks {
        blocks.insert(*name, rewrite(block, goal));
    }
    let escaping = match goal {
        Goal::Html => AutoEscape::Html,
        _ => AutoEscape::None,
    };
    let mut text = String::new();
    let (value, _) = machinery::eval(
        engine,
        &main,
        variables.clone(),
        &blocks,
        &mut machinery::make_string_output(&mut text),
        escaping,
    )?;
    Ok(match goal {
        Goal::Value => value.unwrap_or_default(),
        Goal::Text | Goal::TextForPeople | Goal::Html => text.into(),
    })
}

/// Each instruction keeps its index, since jumps point at it. Longer replacements go at the end.
fn rewrite<'a>(original: &Instructions<'a>, goal: Goal) -> Instructions<'a> {
    let all: Vec<&Instruction<'a>> = (0..).map_while(|index| original.get(index)).collect();
    let test = |name| Instruction::PerformTest(name, Some(2), NO_SLOT);
    let mut rewritten = Instructions::new(original.name(), original.source());
    let mut appended = vec![Instruction::Jump(u32::MAX)];
    for (next, instruction) in (1..).zip(&all) {
        rewritten.add(match instruction {
            Instruction::Eq => test("=="),
            Instruction::Ne => test("!="),
            Instruction::Lt => test("<"),
            Instruction::Lte => test("<="),
            Instruction::Gt => test(">"),
            Instruction::Gte => test(">="),
            Instruction::In => test(IN),
            Instruction::CompareAndPreserve(operator) => {
                let start = all.len() + appended.len();
                appended.extend([
                    Instruction::LoadConst(TESTS_IN_CHAINS[*operator as usize].into()),
                    Instruction::ApplyFilter(LINK_OF_CHAIN, Some(3), NO_SLOT),
                    Instruction::UnpackList(2),
                    Instruction::Jump(next),
                ]);
                Instruction::Jump(start as u32)
            }
            Instruction::StringConcat if matches!(goal, Goal::TextForPeople | Goal::Html) => {
                Instruction::ApplyFilter(CONCATENATE, Some(2), NO_SLOT)
            }
            // The value stays on the stack, and is the result.
            Instruction::Emit if goal == Goal::Value => Instruction::Jump(next),
            other => (*other).clone(),
        });
    }
    for instruction in appended {
        rewritten.add(instruction);
    }
    rewritten
}
