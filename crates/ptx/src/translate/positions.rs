//! Source positions, from `.loc`.

use rustc_hash::FxHashMap;
use warploom_ir::{Builder, PositionId, SourcePosition};

use crate::syntax::{Loc, Place, Unit};

#[derive(Default)]
pub struct Positions {
    known: FxHashMap<(Place, Option<PositionId>), PositionId>,
    /// `inlined_at` names a place, and means the last `.loc` for it, which may itself be inlined.
    latest: FxHashMap<Place, PositionId>,
}

impl Positions {
    pub fn enter(&mut self, loc: Loc, unit: &Unit, builder: &mut Builder) -> Option<PositionId> {
        let mut intern = |place: Place, inlined_at| {
            // Line 0 marks code that belongs to no line.
            let file = unit.files.get(&place.file).filter(|_| place.line != 0)?;
            let position = || SourcePosition { file: file.clone(), line: place.line, column: place.column, inlined_at };
            Some(*self.known.entry((place, inlined_at)).or_insert_with(|| builder.position(position())))
        };
        let call = loc.inlined_at.and_then(|call| self.latest.get(&call).copied().or_else(|| intern(call, None)));
        let Some(position) = intern(loc.place, call) else { return call };
        self.latest.insert(loc.place, position);
        Some(position)
    }
}
