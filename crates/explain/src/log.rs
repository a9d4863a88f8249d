//! Gathers the lines of a log into traces and dumps, and those into symptoms.

use std::collections::HashMap;

use parentage_base::limits::MAX_EXPLANATIONS;

use crate::dump::Dump;
use crate::{Fault, Frame, Symptom, Thrown, lines};

pub(crate) const CAUSES_KEPT: usize = 64;
const FRAMES_KEPT: usize = 1_024;

/// How many other lines may stand between two lines of one trace.
const GAP: usize = 40;

#[derive(Debug, Default)]
pub struct Log {
    /// One for each fault, in the order of the log.
    pub sightings: Vec<Sighting>,
    /// Whether it has more faults than are kept.
    pub is_cut_short: bool,
}

#[derive(Debug)]
pub struct Sighting {
    pub symptom: Symptom,
    /// The line of the log at which it is first seen.
    pub line: usize,
    pub times: usize,
}

/// Reads UTF-8, or what a byte-order mark says. Other bytes do no harm outside a name.
pub fn read_log(bytes: &[u8]) -> Log {
    let mut reader = Reader::default();
    lines::for_each(&encoding_rs::UTF_8.decode(bytes).0, |number, line| reader.read(number, line));
    reader.end_trace();
    reader.end_dump();
    reader.log.sightings.sort_by_key(|it| it.line);
    reader.log
}

#[derive(Default)]
struct Reader {
    log: Log,
    /// The trace that is being read, and the line at which it starts.
    chain: Vec<Thrown>,
    start: usize,
    lines_since_trace: usize,
    dump: Dump,
    /// For each class whose initializer a fault has broken off, that fault's sighting.
    failed_initializers: HashMap<String, usize>,
}

impl Reader {
    fn read(&mut self, number: usize, line: &str) {
        if line.contains("Full thread dump") || line.contains("DALVIK THREADS") {
            self.end_dump();
        } else if self.dump.start_thread(number, line) {
            self.end_trace();
        } else if let Some((thrown, is_cause)) = Thrown::all_in(line) {
            self.dump.end_thread();
            if !is_cause || self.chain.is_empty() {
                self.end_trace();
                self.start = number;
            }
            self.chain.truncate(CAUSES_KEPT);
            self.chain.extend(thrown);
            self.lines_since_trace = 0;
        } else if self.chain.is_empty() {
            self.dump.continue_thread(line);
        } else {
            self.continue_trace(line);
        }
    }

    fn continue_trace(&mut self, line: &str) {
        let Some(thrown) = self.chain.last_mut() else { return };
        if let Some(frame) = Frame::parse(line) {
            thrown.frames.extend(Some(frame).filter(|_| thrown.frames.len() < FRAMES_KEPT));
            self.lines_since_trace = 0;
        } else if self.lines_since_trace == GAP {
            self.end_trace();
        } else {
            self.lines_since_trace += 1;
            // Only the verifier's messages have several lines.
            if thrown.frames.is_empty() && thrown.class == "java.lang.VerifyError" {
                thrown.message.extend(["\n", line]);
            }
        }
    }

    fn end_trace(&mut self) {
        let chain = std::mem::take(&mut self.chain);
        let Some(symptom) = Symptom::of(&chain) else { return };
        // "Could not initialize class" is only the echo of what went wrong the first time.
        let class = symptom.class.as_ref().filter(|_| symptom.kind == Fault::FailedInitializer);
        let earlier = class.and_then(|it| self.failed_initializers.get(it)).copied();
        let Some(sighting) = self.record(self.start, symptom, earlier) else { return };
        for frame in chain.iter().flat_map(|it| &it.frames).filter(|it| it.is_initializer()) {
            self.failed_initializers.entry(frame.class.clone()).or_insert(sighting);
        }
    }

    fn end_dump(&mut self) {
        for (line, symptom) in self.dump.deadlocks() {
            self.record(line, symptom, None);
        }
    }

    fn record(&mut self, line: usize, symptom: Symptom, earlier: Option<usize>) -> Option<usize> {
        let sightings = &mut self.log.sightings;
        match earlier.or_else(|| sightings.iter().position(|it| it.symptom.is_same_fault(&symptom)))
        {
            Some(index) => {
                let first = &mut sightings[index];
                first.times += 1;
                // A summary line often comes before the trace itself.
                if first.symptom.at.is_none() && earlier.is_none() {
                    first.symptom = symptom;
                }
                Some(index)
            }
            None if sightings.len() == MAX_EXPLANATIONS => {
                self.log.is_cut_short = true;
                None
            }
            None => {
                sightings.push(Sighting { symptom, line, times: 1 });
                Some(sightings.len() - 1)
            }
        }
    }
}
