//! Work and its dependencies, kept to be edited and then submitted as a [`Batch`](crate::Batch).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// Nodes `N` under keys `K`, with edges that carry `E`. Nodes are listed in the order of their keys.
pub struct Graph<K, N, E> {
    entries: BTreeMap<K, Entry<K, N, E>>,
}

struct Entry<K, N, E> {
    node: N,
    dependencies: Vec<(K, E)>,
    dependents: Vec<(K, E)>,
}

impl<K, N, E> Default for Graph<K, N, E> {
    fn default() -> Self {
        Self { entries: BTreeMap::new() }
    }
}

impl<K: Copy + Ord, N, E: Copy> Graph<K, N, E> {
    pub fn insert(&mut self, key: K, node: N) {
        self.entries.insert(key, Entry { node, dependencies: Vec::new(), dependents: Vec::new() });
    }

    /// Its edges go with it.
    pub fn remove(&mut self, key: K) -> Option<N> {
        let removed = self.entries.remove(&key)?;
        for (neighbour, _) in removed.dependencies.iter().chain(&removed.dependents) {
            self.entries.entry(*neighbour).and_modify(|entry| {
                entry.dependencies.retain(|(other, _)| *other != key);
                entry.dependents.retain(|(other, _)| *other != key);
            });
        }
        Some(removed.node)
    }

    pub fn get(&self, key: K) -> Option<&N> {
        self.entries.get(&key).map(|entry| &entry.node)
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut N> {
        self.entries.get_mut(&key).map(|entry| &mut entry.node)
    }

    pub fn nodes(&self) -> impl Iterator<Item = (K, &N)> {
        self.entries.iter().map(|(&key, entry)| (key, &entry.node))
    }

    /// What a node waits for, in the order of connection.
    pub fn dependencies(&self, key: K) -> &[(K, E)] {
        self.entries.get(&key).map_or(&[], |entry| &entry.dependencies)
    }

    pub fn dependents(&self, key: K) -> &[(K, E)] {
        self.entries.get(&key).map_or(&[], |entry| &entry.dependents)
    }

    /// As `from`, `to` and what they carry.
    pub fn edges(&self) -> impl Iterator<Item = (K, K, E)> {
        self.entries
            .iter()
            .flat_map(|(&to, entry)| entry.dependencies.iter().map(move |&(from, edge)| (from, to, edge)))
    }

    pub fn has_edge(&self, from: K, to: K) -> bool {
        // The shorter list, so that a wide fork or join is not quadratic to build.
        let (dependents, dependencies) = (self.dependents(from), self.dependencies(to));
        let (list, wanted) =
            if dependents.len() < dependencies.len() { (dependents, to) } else { (dependencies, from) };
        list.iter().any(|(key, _)| *key == wanted)
    }

    /// Makes `to` wait for `from`, unless either is missing, they are the same, or it does already.
    pub fn connect(&mut self, from: K, to: K, edge: E) -> bool {
        let allowed = from != to && self.get(from).and(self.get(to)).is_some() && !self.has_edge(from, to);
        if allowed {
            self.entries.entry(from).and_modify(|entry| entry.dependents.push((to, edge)));
            self.entries.entry(to).and_modify(|entry| entry.dependencies.push((from, edge)));
        }
        allowed
    }

    pub fn disconnect(&mut self, from: K, to: K) {
        self.entries.entry(from).and_modify(|entry| entry.dependents.retain(|(key, _)| *key != to));
        self.entries.entry(to).and_modify(|entry| entry.dependencies.retain(|(key, _)| *key != from));
    }

    /// Every node after its dependencies, and otherwise by key. `None` if there is a cycle.
    pub fn order(&self) -> Option<Vec<K>> {
        let mut waiting: BTreeMap<_, _> =
            self.entries.iter().map(|(&key, entry)| (key, entry.dependencies.len())).collect();
        let mut ready: BinaryHeap<_> =
            waiting.iter().filter(|(_, count)| **count == 0).map(|(&key, _)| Reverse(key)).collect();
        let mut order = Vec::with_capacity(self.entries.len());
        while let Some(Reverse(key)) = ready.pop() {
            order.push(key);
            for (dependent, _) in self.dependents(key) {
                let count = waiting.get_mut(dependent)?;
                *count -= 1;
                if *count == 0 {
                    ready.push(Reverse(*dependent));
                }
            }
        }
        (order.len() == self.entries.len()).then_some(order)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_respects_edges_and_a_cycle_has_none() {
        let mut graph = Graph::default();
        (0..4).for_each(|key| graph.insert(key, ()));
        assert!(graph.connect(3, 0, ()) && graph.connect(0, 1, ()));
        assert!(!graph.connect(3, 0, ()) && !graph.connect(2, 2, ()) && !graph.connect(2, 9, ()));
        assert_eq!(graph.order(), Some(vec![2, 3, 0, 1]));
        assert!(graph.connect(1, 3, ()));
        assert_eq!(graph.order(), None);
        graph.remove(0);
        assert_eq!(graph.order(), Some(vec![1, 2, 3]));
        assert_eq!(graph.edges().collect::<Vec<_>>(), [(1, 3, ())]);
    }
}
