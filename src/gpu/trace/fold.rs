//! Finds the loops in a trace. No Vulkan here.

use super::event::{Event, Number};

/// The most lines in one turn of a loop.
const LONGEST_TURN: usize = 32;

/// From the innermost events outward, and from first to last, taking the longest run each time.
pub(super) fn fold(mut events: Vec<Event>) -> Vec<Event> {
    events.iter_mut().for_each(|event| event.inner = fold(std::mem::take(&mut event.inner)));
    fold_runs(&events)
}

fn fold_runs(mut rest: &[Event]) -> Vec<Event> {
    let mut folded = Vec::new();
    while let Some(first) = rest.first() {
        let Some((turn, times)) = longest_run(rest) else {
            folded.push(first.clone());
            rest = &rest[1..];
            continue;
        };
        let mut body = rest[..turn].to_vec();
        rest[turn..turn * times].chunks(turn).for_each(|again| merge(&mut body, again));
        let numbers = vec![Number::new("times", times as u64)];
        folded.push(Event { call: "repeat", words: Vec::new(), numbers, inner: fold_runs(&body) });
        rest = &rest[turn * times..];
    }
    folded
}

/// The events in a turn and the number of turns, if the first events repeat so often that folding them saves a line.
fn longest_run(events: &[Event]) -> Option<(usize, usize)> {
    let times = |turn: usize| events.chunks(turn).take_while(|again| are_alike(&events[..turn], again)).count();
    let runs = (1..=LONGEST_TURN.min(events.len() / 2)).map(|turn| (turn, times(turn)));
    let saves_a_line = |&(turn, times): &(usize, usize)| times > 1 && (turn * times > 2 || !events[0].inner.is_empty());
    // Of equally long runs, the one with the shortest turn.
    runs.filter(saves_a_line).rev().max_by_key(|(turn, times)| turn * times)
}

/// Whether they differ in nothing but their numbers' values.
fn are_alike(these: &[Event], those: &[Event]) -> bool {
    let is_alike = |(this, that): (&Event, &Event)| {
        (this.call, &this.words) == (that.call, &that.words)
            && this.numbers.iter().map(|number| number.key).eq(that.numbers.iter().map(|number| number.key))
            && are_alike(&this.inner, &that.inner)
    };
    these.len() == those.len() && these.iter().zip(those).all(is_alike)
}

fn merge(events: &mut [Event], alike: &[Event]) {
    for (event, other) in events.iter_mut().zip(alike) {
        for (number, other) in event.numbers.iter_mut().zip(&other.numbers) {
            number.least = number.least.min(other.least);
            number.most = number.most.max(other.most);
            number.sum = number.sum.saturating_add(other.sum);
        }
        merge(&mut event.inner, &other.inner);
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Trace, Tracer};
    use super::*;

    fn event(call: &'static str, bytes: u64) -> Event {
        Event::new(&Tracer::default(), call, |line| line.bytes(bytes))
    }

    #[test]
    fn a_loop_is_given_once_with_its_ranges_and_sums() {
        let turns = (1..=4).flat_map(|turn| [event("lock", turn), event("copy", 5)]);
        let events = [event("bind", 1), event("bind", 2)].into_iter().chain(turns).chain([event("lock", 9)]);
        let expected = "bind bytes=1\nbind bytes=2\nrepeat times=4\n  lock bytes=1..4 (10 in all)\n  \
                        copy bytes=5 (20 in all)\nlock bytes=9\n";
        assert_eq!(Trace(events.collect()).folded().to_string(), expected);
    }

    #[test]
    fn unfolding_gives_the_same_calls_and_the_same_bytes() {
        fn calls(event: &Event) -> Vec<&'static str> {
            let inner: Vec<_> = event.inner.iter().flat_map(calls).collect();
            if event.call == "repeat" { inner.repeat(event.numbers[0].least as usize) } else { vec![event.call] }
        }
        fn bytes(event: &Event) -> u64 {
            if event.call == "repeat" { event.inner.iter().map(bytes).sum() } else { event.numbers[0].sum }
        }
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let events: Vec<_> = (0..200).map(|_| event(["a", "a", "b"][rng.usize(..3)], rng.u64(..99))).collect();
            let folded = fold(events.clone());
            assert!(folded.len() < events.len() / 2, "seed {seed}");
            assert!(folded.iter().flat_map(calls).eq(events.iter().flat_map(calls)), "seed {seed}");
            assert_eq!(folded.iter().map(bytes).sum::<u64>(), events.iter().map(bytes).sum::<u64>(), "seed {seed}");
        }
    }
}
