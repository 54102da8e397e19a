//! The benchmark's statistics, on made-up samples whose answers are known.

use fastrand::Rng;
use oreum::bench::statistics::{Call, Ratio, Time};

/// Skewed, with a median of 1, and now and then a stall.
fn noise(random: &mut Rng) -> f64 {
    let bell = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
    (0.06 * bell).exp() * if bell > 2.0 { 3.0 } else { 1.0 }
}

#[test]
fn quantiles_and_intervals_are_those_of_the_textbooks() {
    let frames: Vec<_> = (0..=100).map(f64::from).collect();
    assert_eq!(Time::of(&[frames]), Some(Time { median: 50.0, p95: 95.0, p99: 99.0, ci95: None }));
    // The sign test's tables: the extremes of 6 values, the 2nd and 9th of 10, and the 6th and 15th of 20.
    for (count, expected) in [(6, [1.0, 6.0]), (10, [2.0, 9.0]), (20, [6.0, 15.0])] {
        let rounds: Vec<_> = (1..=count).rev().map(|round| vec![0.0, f64::from(round), 99.0]).collect();
        assert_eq!(Time::of(&rounds).unwrap().ci95, Some(expected));
    }
    // Logarithms of -0.1, 0 and 0.1 have a standard error of 0.1 / √3, and t is 4.303.
    let [low, high] = Time::of(&[-0.1_f64, 0.0, 0.1].map(|log| vec![log.exp()])).unwrap().ci95.unwrap();
    assert!((low.ln() + 0.2484).abs() < 1e-4 && (high.ln() - 0.2484).abs() < 1e-4);
    assert_eq!(Time::of(&[]), None);
}

#[test]
fn intervals_hold_the_truth_19_times_in_20_though_a_rounds_frames_move_together() {
    let mut random = Rng::with_seed(1);
    for rounds in [3, 6, 12, 30] {
        let mut holds = || {
            let mut round = || {
                let mood = noise(&mut random);
                (0..9).map(|_| 10.0 * mood + 0.01 * (random.f64() - 0.5)).collect()
            };
            let [low, high] = Time::of(&(0..rounds).map(|_| round()).collect::<Vec<_>>()).unwrap().ci95.unwrap();
            (low..high).contains(&10.0)
        };
        let held = (0..1000).filter(|_| holds()).count();
        assert!((935..=990).contains(&held), "{held} of 1000 with {rounds} rounds");
    }
}

#[test]
fn equals_tie_and_a_quarter_more_is_slower_while_the_machine_drifts() {
    let mut random = Rng::with_seed(2);
    for (factor, expected) in [(1.0, Call::Tie), (1.25, Call::Slower), (0.8, Call::Faster)] {
        let mut call = || {
            let drift: Vec<_> = (0..16).map(|_| 1.0 + 2.0 * random.f64()).collect();
            let mut times =
                |factor: f64| drift.iter().map(|drift| factor * drift * noise(&mut random)).collect::<Vec<_>>();
            Ratio::paired(&times(factor), &times(1.0)).call
        };
        let right = (0..500).filter(|_| call() == expected).count();
        assert!(right >= 475, "{right} of 500 at {factor}");
    }
    assert_eq!(Ratio::paired(&[1.01; 30], &[1.0; 30]).call, Call::Tie);
    assert_eq!(Ratio::paired(&[9.0], &[1.0]).call, Call::Tie);
}

#[test]
fn separate_runs_add_their_doubts() {
    let time = |median: f64, reach: f64| Time {
        median,
        p95: 0.0,
        p99: 0.0,
        ci95: Some([median / reach.exp(), median * reach.exp()]),
    };
    let Ratio { ratio, ci95, call } = Ratio::independent(&time(30.0, 0.3), &time(10.0, 0.4));
    assert!(ratio == 3.0 && call == Call::Slower && (ci95.unwrap()[1] - 3.0 * 0.5_f64.exp()).abs() < 1e-9);
}
