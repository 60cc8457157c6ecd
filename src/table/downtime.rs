//! Outages: the times at which nobody could play.

use super::{Millis, Time};

/// Past this many outages, the shortest of the older half is forgotten.
const REMEMBERED: usize = 128;

/// From the last moment that service is known to have been given, to its return. A jump of the clock
/// is one too, and if the clock was put back, `to` is the earlier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outage {
    pub from: Time,
    pub to: Time,
}

impl Outage {
    pub fn length(self) -> Millis {
        self.to.since(self.from)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Downtime {
    /// In order, and apart from each other.
    outages: Vec<Outage>,
    /// The last time that the clock was put back.
    setback: Option<Outage>,
}

impl Downtime {
    pub fn add(&mut self, mut outage: Outage) {
        if outage.length() < 0 {
            // The clock has been put back, so outages that now lie in the future are dropped.
            self.outages.retain(|earlier| earlier.from < outage.to);
            self.outages.iter_mut().for_each(|earlier| earlier.to = earlier.to.min(outage.to));
            self.setback = Some(outage);
            return;
        }
        while let Some(last) = self.outages.pop_if(|last| last.to >= outage.from) {
            outage = Outage { from: last.from.min(outage.from), to: last.to.max(outage.to) };
        }
        self.outages.push(outage);
        if self.outages.len() > REMEMBERED {
            let shortest = (0..REMEMBERED / 2).min_by_key(|&nth| self.outages[nth].length());
            self.outages.remove(shortest.unwrap_or(0));
        }
    }

    /// The outages of both accounts.
    pub fn with(&self, other: &Self) -> Self {
        let mut outages = [&self.outages[..], &other.outages].concat();
        outages.sort_by_key(|outage| outage.from);
        outages.into_iter().collect()
    }

    pub fn setback(&self) -> Option<Outage> {
        self.setback
    }

    /// The outages that ended after `time`, in order.
    pub fn since(&self, time: Time) -> &[Outage] {
        &self.outages[self.outages.partition_point(|outage| outage.to <= time)..]
    }

    /// The time that is `service` before `now`, with outages not counted.
    pub fn before(&self, now: Time, service: Millis) -> Time {
        let back_over = |time: Time, outage: &Outage| if outage.to > time { time + -outage.length() } else { time };
        self.outages.iter().rev().fold(now + -service, back_over)
    }

    /// Adding these to an empty account gives this one.
    pub fn iter(&self) -> impl Iterator<Item = Outage> {
        self.setback.into_iter().chain(self.outages.iter().copied())
    }
}

impl FromIterator<Outage> for Downtime {
    fn from_iter<I: IntoIterator<Item = Outage>>(outages: I) -> Self {
        let mut downtime = Self::default();
        outages.into_iter().for_each(|outage| downtime.add(outage));
        downtime
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn downtime(outages: &[(i64, i64)]) -> Downtime {
        outages.iter().map(|&(from, to)| Outage { from: Time(from), to: Time(to) }).collect()
    }

    #[test]
    fn outages_do_not_count_as_service() {
        let downtime = downtime(&[(100, 200), (300, 350), (340, 400)]);
        assert_eq!(
            [50, 100, 101, 200, 250].map(|service| downtime.before(Time(500), service).0),
            [450, 400, 299, 200, 50]
        );
    }

    #[test]
    fn a_clock_that_is_put_back_leaves_no_outage_in_the_future() {
        let downtime = downtime(&[(100, 5_000), (5_100, 5_200), (5_300, 400)]);
        assert_eq!(downtime.since(Time(0)), [Outage { from: Time(100), to: Time(400) }]);
        assert_eq!(downtime.iter().collect::<Downtime>(), downtime);
    }

    #[test]
    fn many_short_outages_do_not_push_out_a_long_one() {
        let short = (1..1_000).map(|nth| (10_000 + 10 * nth, 10_001 + 10 * nth));
        let downtime = downtime(&Vec::from_iter([(0, 10_000)].into_iter().chain(short)));
        assert_eq!((downtime.since(Time(0)).len(), downtime.since(Time(0))[0].length()), (REMEMBERED, 10_000));
    }
}
