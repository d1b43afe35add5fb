//! Which client is which. A file's name says only what a client is called today.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::Timestamp;

use crate::config::{Ability, Client, Config};
use crate::support::name::Name;
use crate::support::units::elapsed;

/// A file that is away for longer comes back as another client's.
const LONGEST_ABSENCE: Duration = Duration::from_hours(24);

/// Every client that has had a file.
#[derive(Clone, Default, PartialEq)]
pub struct Roster(pub Vec<Member>);

#[derive(Clone, PartialEq)]
pub struct Member {
    pub name: Name,
    /// With the name it tells a client from any other. It is 1970 for one from release 0.3.
    pub since: Timestamp,
    /// Since when it has had no file.
    pub until: Option<Timestamp>,
    /// What its leads point to: its name, the client that it has joined, or `name~since`.
    pub stored_as: Name,
    pub is_joined: bool,
    /// The keys of all the forms and aliases that it has had.
    pub forms: BTreeSet<String>,
    /// The client that has its name or its forms now, and may be the same.
    pub successor: Option<Name>,
    /// Somebody has said that they are two.
    pub is_kept_apart: bool,
    /// It is known only from a restored copy, which may be of a time when its name was another's.
    pub is_copied: bool,
}

/// What has to be rewritten to another client.
pub struct Handover {
    pub from: Name,
    pub to: Name,
    /// What came to these forms after this time stays.
    pub except: Option<(BTreeSet<String>, Timestamp)>,
}

impl Member {
    /// No file can have this name.
    pub fn retired_name(&self) -> Name {
        let since = self.since.as_millisecond();
        Name::new(&format!("{}~{since}", self.name.key()))
    }

    fn holds_its_name(&self) -> bool {
        !self.is_joined && self.stored_as == self.name
    }

    fn is_gone(&self, config: &Config) -> bool {
        !self.is_joined && !config.clients.contains_key(&self.stored_as)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name && self.since == other.since
    }
}

impl Roster {
    /// Only a server may do this, since a command may have been given another configuration.
    pub fn note_absences(&mut self, config: &Config, now: Timestamp) {
        for member in self.0.iter_mut().filter(|member| member.is_gone(config)) {
            member.until.get_or_insert(now);
        }
    }

    /// Takes in the clients' files. The handovers must be carried out in their order.
    pub fn admit(&mut self, config: &Config, now: Timestamp) -> Vec<Handover> {
        let mut handovers = Vec::new();
        let readable = || config.clients.values().filter(|client| !client.is_broken);
        for client in readable() {
            handovers.extend(self.recognize(client, config, now));
        }
        for client in readable() {
            for name in &client.formerly {
                handovers.extend(self.join(client, name, config));
            }
        }
        for client in readable() {
            let forms = forms_of(client, config, false);
            for gone in self.0.iter_mut().filter(|member| member.is_gone(config)) {
                let mut successor = gone.successor.iter();
                let is_taken = successor.any(|name| config.clients.contains_key(name));
                if !is_taken && !gone.is_kept_apart && !gone.forms.is_disjoint(&forms) {
                    gone.successor = Some(client.name.clone());
                }
            }
        }
        handovers
    }

    /// Returns the earlier client's handover, if this is a new one under its name.
    fn recognize(&mut self, client: &Client, config: &Config, now: Timestamp) -> Option<Handover> {
        let name = &client.name;
        let listed = forms_of(client, config, true);
        let new = Member {
            name: name.clone(),
            since: now,
            until: None,
            stored_as: name.clone(),
            is_joined: false,
            forms: forms_of(client, config, false),
            successor: None,
            is_kept_apart: false,
            is_copied: false,
        };
        let is_its = |member: &&mut Member| member.holds_its_name() && member.name == *name;
        let Some(known) = self.0.iter_mut().find(is_its) else {
            self.0.push(new);
            return None;
        };
        // Without forms, only a file that comes back and asks for reports is anybody's.
        if listed.is_empty() && (known.until.is_none() || client.report_to.is_empty()) {
            return None;
        }
        let is_back_in_time = known
            .until
            .is_none_or(|at| elapsed(at, now) <= LONGEST_ABSENCE);
        if known.forms.is_empty() || (is_back_in_time && !known.forms.is_disjoint(&listed)) {
            known.forms.extend(new.forms);
            known.is_copied = false;
            (known.until, known.successor, known.is_kept_apart) = (None, None, false);
            return None;
        }
        // If they share no form, whatever has come to the new one's is the new one's.
        let ended = known.until.filter(|_| !known.forms.is_disjoint(&listed));
        let handover = Handover {
            from: name.clone(),
            to: known.retired_name(),
            except: Some((listed, ended.unwrap_or_default())),
        };
        known.until.get_or_insert(now);
        (known.successor, known.is_kept_apart) = (Some(name.clone()), false);
        self.repoint(&handover);
        self.0.push(new);
        Some(handover)
    }

    fn join(&mut self, client: &Client, name: &Name, config: &Config) -> Option<Handover> {
        if self.has_joined(&client.name, name) {
            return None;
        }
        let own_forms = forms_of(client, config, false);
        let is_its = |member: &Member| member.successor.as_ref() == Some(&client.name);
        let earlier = self.0.iter_mut().filter(|member| {
            let is_meant =
                !member.is_copied || is_its(member) || !member.forms.is_disjoint(&own_forms);
            member.name == *name && member.is_gone(config) && is_meant
        });
        let earlier = earlier.max_by_key(|member| (is_its(member), member.since))?;
        earlier.is_joined = true;
        let forms = earlier.forms.clone();
        let handover = Handover {
            from: earlier.stored_as.clone(),
            to: client.name.clone(),
            except: None,
        };
        for own in self.0.iter_mut().filter(|it| it.stored_as == client.name) {
            own.forms.extend(forms.iter().cloned());
        }
        self.repoint(&handover);
        Some(handover)
    }

    fn repoint(&mut self, handover: &Handover) {
        for member in self.0.iter_mut().filter(|it| it.stored_as == handover.from) {
            member.stored_as = handover.to.clone();
        }
    }

    fn has_joined(&self, client: &Name, name: &Name) -> bool {
        let mut joined = self.0.iter().filter(|member| member.is_joined);
        joined.any(|member| member.name == *name && member.stored_as == *client)
    }

    /// The earlier clients that may be this one, until a person says whether they are.
    pub fn doubts_about(&self, client: &Name, config: &Config) -> Vec<&Member> {
        let open = self
            .0
            .iter()
            .filter(|it| it.is_gone(config) && !it.is_kept_apart);
        open.filter(|it| it.successor.as_ref() == Some(client))
            .collect()
    }

    /// A name in `formerly` that has joined nobody, and is another client's.
    pub fn living_predecessor<'a>(&self, client: &'a Client, config: &Config) -> Option<&'a Name> {
        client.formerly.iter().find(|&name| {
            *name != client.name
                && config.clients.contains_key(name)
                && !self.has_joined(&client.name, name)
        })
    }

    /// Whether a report for this client could have another's leads, or lack its own.
    pub fn is_in_doubt(&self, client: &Client, config: &Config) -> bool {
        let mut own = self.0.iter().filter(|member| member.holds_its_name());
        own.any(|member| member.name == client.name && member.until.is_some())
            || !self.doubts_about(&client.name, config).is_empty()
            || self.living_predecessor(client, config).is_some()
    }

    /// Whether a client that is gone may yet be joined to its successor.
    pub fn awaits_a_decision(&self, stored_as: &Name, config: &Config) -> bool {
        let clients = config.clients.keys();
        let mut doubts = clients.flat_map(|client| self.doubts_about(client, config));
        doubts.any(|member| member.stored_as == *stored_as)
    }

    /// What a lead must point to that came to this client's form at `at`, and has waited outside the
    /// store while the name may have changed hands.
    pub fn owner(&self, client: &Name, form: &Name, at: Timestamp) -> Name {
        let had_it = |member: &&Member| {
            member.name == *client
                && member.forms.contains(form.key())
                && member.until.is_none_or(|until| at <= until)
        };
        let earliest = self.0.iter().filter(had_it).min_by_key(|it| it.since);
        earliest.map_or(client, |member| &member.stored_as).clone()
    }

    /// When the client first had a file, under any name.
    pub fn known_since(&self, client: &Name) -> Option<Timestamp> {
        let own = self.0.iter().filter(|member| member.stored_as == *client);
        own.map(|member| member.since).min()
    }

    /// Adds a copy's clients. Returns what each one's leads must point to here.
    pub fn merge(&mut self, copy: &Self) -> Vec<(Name, Name)> {
        let ours = self.clone();
        let mut names = Vec::new();
        for theirs in copy.0.iter().filter(|member| !member.is_joined) {
            let group = copy.0.iter().filter(|it| it.stored_as == theirs.stored_as);
            let group: Vec<&Member> = group.collect();
            let known = ours.find_match(theirs, &group);
            let is_taken = ours.0.iter().any(|it| it.stored_as == theirs.stored_as);
            let stored_as = match known {
                Some(known) => known.clone(),
                None if is_taken => theirs.retired_name(),
                None => theirs.stored_as.clone(),
            };
            for own in self.0.iter_mut().filter(|it| it.stored_as == stored_as) {
                own.forms.extend(theirs.forms.iter().cloned());
            }
            for member in group {
                if self.0.iter().any(|own| own.is_same_as(member)) {
                    continue;
                }
                let has_lost_its_name = is_taken && member.holds_its_name();
                let successor = has_lost_its_name.then(|| member.name.clone());
                self.0.push(Member {
                    stored_as: stored_as.clone(),
                    is_joined: member.is_joined || known.is_some(),
                    successor: successor.or(member.successor.clone()),
                    is_copied: true,
                    ..member.clone()
                });
            }
            names.push((theirs.stored_as.clone(), stored_as));
        }
        names
    }

    /// A match has one of the copied client's names, and one of its forms.
    fn find_match(&self, theirs: &Member, group: &[&Member]) -> Option<&Name> {
        let is_alike = |own: &&Member| {
            // A file that has never had a form says nothing about who it is.
            let is_blank = theirs.forms.is_empty() || own.forms.is_empty();
            let may_share = is_blank || !own.forms.is_disjoint(&theirs.forms);
            may_share && group.iter().any(|member| member.name == own.name)
        };
        let alike: Vec<&Member> = self.0.iter().filter(is_alike).collect();
        for member in [&theirs].into_iter().chain(group) {
            if let Some(same) = alike.iter().find(|own| own.is_same_as(member)) {
                return Some(&same.stored_as);
            }
        }
        // One that has lost its name is known to be somebody else than whoever has it.
        let first = &alike.first().filter(|_| theirs.holds_its_name())?.stored_as;
        alike
            .iter()
            .all(|own| own.stored_as == *first)
            .then_some(first)
    }
}

/// A form that cannot verify may be a pasted copy of another client's.
fn forms_of(client: &Client, config: &Config, even_broken: bool) -> BTreeSet<String> {
    let forms = config.forms.values();
    let own = forms.filter(|form| form.client.as_ref() == Some(&client.name));
    let own = own.filter(|form| even_broken || form.ability != Ability::Refuses);
    let names = own.flat_map(|form| [&form.name].into_iter().chain(&form.aliases));
    names.map(|name| name.key().to_owned()).collect()
}
