//! A search of a target that can be forked.

use rps_simulator::target::{
    Account, Action, Hello, SearchOptions, Shape, Target, TargetError, Verdict, search,
};

use super::toy::Toy;
use super::toy::options::ToyBug::{CancelAfterJoin, ClaimsAfterTheEnd};
use super::toy::options::ToyDesign;
use super::{default_search, stories};

struct Forkable(Toy);

impl Target for Forkable {
    fn hello(&mut self) -> Result<Hello, TargetError> {
        self.0.hello()
    }

    fn reset(&mut self) -> Result<(), TargetError> {
        self.0.reset()
    }

    fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        self.0.wait(ms)
    }

    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError> {
        self.0.act(sender, action)
    }

    fn balances(&mut self) -> Result<[u128; 3], TargetError> {
        self.0.balances()
    }

    fn fork(&self) -> Option<Box<dyn Target + Send>> {
        Some(Box::new(Self(self.0.clone())))
    }
}

#[test]
fn any_number_of_threads_plays_the_cases_of_one_and_finds_the_same() {
    let mut design =
        ToyDesign::new(Shape::Separate).with_bugs(&[CancelAfterJoin, ClaimsAfterTheEnd]);
    design.supports.clear();
    let search_on = |threads, options: SearchOptions| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| search(&mut Forkable(Toy::new(&design)), &options).unwrap())
    };

    let unforked = default_search(&design);
    assert_eq!(unforked.findings.last().unwrap().fault, 2, "{}", stories(&unforked));
    for threads in [1, 2, 7] {
        assert_eq!(search_on(threads, SearchOptions::new(1)), unforked);
        assert_eq!(search_on(threads, SearchOptions::new(1).with_cases(333)).cases, 333);
    }
}
