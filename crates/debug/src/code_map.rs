//! Where in the source each instruction of a kernel lies.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;
use warploom_check::{Place, Subject, is_library_file};
use warploom_engine::stepping::Site;
use warploom_ir::source::SourceScope;
use warploom_ir::{Bodies, Function, FunctionId, Instruction, Language};
use warploom_records::short_name;

pub(crate) struct CodeMap<'a> {
    pub subject: &'a Subject,
    functions: Vec<FunctionId>,
    /// For each routine, its first site, and the first after its prologue.
    firsts: Vec<Option<u32>>,
    starts: Vec<Option<u32>>,
    chains: Vec<OnceCell<Chain>>,
    has_lines: bool,
    is_library: RefCell<FxHashMap<String, bool>>,
}

/// An instruction's own place, and those of the calls that it was inlined at.
pub(crate) struct Chain {
    pub links: Vec<Link>,
    /// The first of the user's own. One that has none is stepped over.
    pub own: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Link {
    pub function: String,
    pub place: Place,
}

impl Chain {
    pub fn own_links(&self) -> &[Link] {
        &self.links[self.own.unwrap_or(self.links.len())..]
    }
}

impl<'a> CodeMap<'a> {
    pub fn new(subject: &'a Subject) -> Self {
        let (code, functions) = (&subject.code, Vec::from_iter(subject.code.functions()));
        let (mut firsts, mut starts) = (vec![None; functions.len()], vec![None; functions.len()]);
        for (number, site) in (0..).zip(code.sites()) {
            let (first, location) = (*firsts[site.routine].get_or_insert(number), subject.location(number));
            let is_past_prologue = code.body(site.routine).is_some_and(|body| match body.language {
                // Compilers give a prologue no column.
                Language::Ptx => {
                    site.block == 0 && location.source.is_some_and(|id| body.positions[id.index()].column > 0)
                }
                Language::Spirv => location.input_line != subject.location(first).input_line,
            });
            if is_past_prologue {
                starts[site.routine].get_or_insert(number);
            }
        }
        Self {
            subject,
            functions,
            starts: starts.into_iter().zip(&firsts).map(|(start, &first)| start.or(first)).collect(),
            firsts,
            chains: code.sites().iter().map(|_| OnceCell::new()).collect(),
            has_lines: code.body(0).is_some_and(|body| !body.positions.is_empty()),
            is_library: RefCell::default(),
        }
    }

    pub fn site(&self, site: u32) -> &'a Site {
        &self.subject.code.sites()[site as usize]
    }

    pub fn body(&self, site: u32) -> Option<&'a Function> {
        self.subject.code.body(self.site(site).routine)
    }

    /// `None` at a block's end.
    pub fn instruction(&self, site: u32) -> Option<&'a Instruction> {
        self.body(site)?.blocks[self.site(site).block].instructions.get(self.site(site).index)
    }

    pub fn starts_function(&self, site: u32) -> bool {
        self.starts[self.site(site).routine] == Some(site)
    }

    /// For a site that starts a function: where that is declared.
    pub fn head(&self, site: u32) -> Option<&Link> {
        self.chain(self.firsts[self.site(site).routine]?).links.last()
    }

    /// Whether it is what a SPIR-V kernel does before or after its entry point's statements, such as fetching inputs.
    pub fn is_implicit(&self, site: u32) -> bool {
        let first = self.firsts[self.site(site).routine].unwrap_or(site);
        self.body(site).is_some_and(|body| body.language == Language::Spirv)
            && self.input_line(site) == self.input_line(first)
    }

    pub fn input(&self) -> &'a dyn Bodies {
        &*self.subject.module.ir().bodies
    }

    pub fn function(&self, site: u32) -> FunctionId {
        self.functions[self.site(site).routine]
    }

    pub fn symbol(&self, site: u32) -> &'a str {
        &self.subject.module.ir().functions[self.function(site).index()].name
    }

    pub fn input_line(&self, site: u32) -> u32 {
        self.subject.location(site).input_line
    }

    pub fn scopes(&self, site: u32) -> Vec<SourceScope> {
        self.input().source_scopes(self.function(site), self.input_line(site))
    }

    pub fn chain(&self, site: u32) -> &Chain {
        self.chains[site as usize].get_or_init(|| {
            let (mut places, scopes) = (self.subject.places(site), self.scopes(site));
            if places.is_empty() {
                places.push(self.subject.input_place(site));
            }
            if places.len() == 1 {
                let calls = scopes.iter().filter_map(|scope| scope.call.as_ref());
                places.extend(calls.map(|(file, line)| Place::Source { file: file.to_string(), line: *line }));
            }
            let last = places.len() - 1;
            let link = |(index, place): (usize, Place)| match scopes.get(index) {
                _ if index == last => Link { function: short_name(self.symbol(site)), place },
                scope => Link { function: scope.map_or("an inlined function", |scope| &scope.function).into(), place },
            };
            let links: Vec<_> = places.into_iter().enumerate().map(link).collect();
            let is_in_prologue =
                self.is_implicit(site) || self.starts[self.site(site).routine].is_some_and(|start| site < start);
            Chain { own: links.iter().position(|link| !is_in_prologue && self.is_users(&link.place)), links }
        })
    }

    fn is_users(&self, place: &Place) -> bool {
        match place {
            Place::Source { file, .. } => {
                !*self.is_library.borrow_mut().entry(file.clone()).or_insert_with(|| is_library_file(file))
            }
            Place::Input { .. } => !self.has_lines,
        }
    }
}
