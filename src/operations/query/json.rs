//! An evaluation as JSON. A list has millions of them, so no tree of values is built.

use serde::Serialize;

use super::{Evaluation, Move, Refutation};

impl Evaluation {
    /// As one JSON object.
    pub fn to_json(&self) -> String {
        #[derive(Serialize)]
        struct Object<'a> {
            position: &'a [u64],
            outcome: String,
            winning_moves: Vec<MoveObject<'a>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            closed_form: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            grundy: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            remoteness: Option<u64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            line: Option<&'a [Vec<u64>]>,
            #[serde(skip_serializing_if = "Option::is_none")]
            replies: Option<Vec<ReplyObject<'a>>>,
        }
        let object = Object {
            position: &self.position,
            outcome: self.outcome.to_string(),
            winning_moves: self.winning_moves.iter().map(Move::object).collect(),
            closed_form: self.closed_form.map(|standing| standing.to_string()),
            grundy: self.grundy,
            remoteness: self.remoteness,
            line: self.line.as_deref(),
            replies: self.replies.as_ref().map(|all| all.iter().map(Refutation::object).collect()),
        };
        serde_json::to_string(&object).expect("numbers and text")
    }
}

#[derive(Serialize)]
struct MoveObject<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    row: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u64>,
    to: &'a [u64],
}

#[derive(Serialize)]
struct ReplyObject<'a> {
    r#move: MoveObject<'a>,
    reply: Option<MoveObject<'a>>,
}

impl Refutation {
    fn object(&self) -> ReplyObject<'_> {
        ReplyObject { r#move: self.tried.object(), reply: self.reply.as_ref().map(Move::object) }
    }
}

impl Move {
    fn object(&self) -> MoveObject<'_> {
        let row = self.bite.map(|bite| bite.row);
        MoveObject { row, column: self.bite.map(|bite| bite.column), to: &self.to }
    }
}
