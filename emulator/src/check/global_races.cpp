#include "check/global_races.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "run/launch.hpp"
#include "run/workgroup.hpp"

namespace gfxemu {
namespace {

u8 traits_of(const Instruction& instruction) {
    const Meaning& meaning = *instruction.meaning;
    const Direction direction = meaning.access.direction;
    const bool locks =
        (meaning.has(Compares) || meaning.has(Overwrites)) && instruction.result.present() && instruction.role() != Role::Retry;
    return u8((direction != Direction::Load ? Event::Writes : 0) | (direction == Direction::Atomic ? Event::Atomic : 0) |
              (instruction.coherent ? Event::Coherent : 0) | (instruction.awaited ? Event::Volatile : 0) |
              (instruction.role() == Role::Poll || locks ? Event::Waits : 0) | (instruction.role() == Role::Guess ? Event::Guesses : 0));
}

// Atomics do not race with each other. But before CDNA 3, an atomic store is the same instruction as a plain one.
bool may_both_be_atomic(u8 first, u8 second, bool same_workgroup) {
    const auto is_marked = [](u8 traits) { return (traits & (Event::Atomic | Event::Coherent)) != 0; };
    const auto is_atomic_load = [](u8 traits) { return (traits & (Event::Writes | Event::Coherent)) == Event::Coherent; };
    if (((first | second) & Event::Waits) != 0) return true;
    if (((first | second) & Event::Guesses) != 0 && ((first | second) & Event::Atomic) != 0) return true;
    if (same_workgroup && ((first | second) & Event::Volatile) != 0) return false;
    return (is_marked(first) && is_marked(second)) || is_atomic_load(first) || is_atomic_load(second);
}

Spot spot_of(const Event& event, const Operation* rival) {
    return {event.address, event.workgroup, event.wave, {}, event.has(Event::Writes), rival};
}

std::string race_between_operations(bool writes, u64 offset, const Operation& rival, const Event& event) {
    return format("%s offset %#lx of an allocation, which %s %s with nothing to order the two", writes ? "writes" : "reads", offset,
                  rival.program != nullptr ? "another launch" : rival.name.c_str(), event.has(Event::Writes) ? "writes" : "reads");
}

void raise_to(std::atomic<u64>& latest, u64 serial) {
    if (latest.load(std::memory_order_relaxed) < serial) latest = serial;
}

// One instruction's meeting with the stamps. Of a word that is not aligned, only the first part is stamped.
class Visit {
public:
    Visit(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern)
        : wave_(wave),
          instruction_(instruction),
          span_(span),
          pattern_(pattern),
          group_(*wave.group),
          order_(group_.order()),
          launch_order_(group_.launch().order()),
          stamps_(*span.allocation->stamps),
          horizon_(stamp::of(launch_order_.horizon())),
          reach_(reach_of(pattern.lanes)),
          traits_(traits_of(instruction)) {
        const auto touched = u32(low_bits(pattern.bytes));
        each_lane(reach_, [&](size_t lane) {
            aligned_[lane] = pattern.offsets[lane] & ~3U;
            bytes_[lane] = (touched << (pattern.offsets[lane] & 3)) & stamp::bytes;
        });
    }

    void read() {
        const bool observes = has(Event::Coherent | Event::Waits);
        if (observes) hear_host();
        if (!observes && span_.allocation->device_only && instruction_.meaning->form != Form::ScalarMemory) order_.note_cached_load(wave_);
        Row found[4];
        if (look(found, stamps_.writes, stamps_.written_by)) {
            if (observes && pattern_.bytes < 4) recall_small_stores(found[0]);
            for (word_ = 0; word_ < pattern_.words; ++word_)
                each_event(found[word_], overlapping(found[word_]), [&](Event& event, bool unchanged, u64 lanes) {
                    // Waves that all store one value may each read it back.
                    if (unchanged || (event.has(Event::Repeats) && order_.is_own(event) && !observes)) return;
                    if (!races(event, lanes, found[word_]) && observes) order_.observe(wave_, event);
                });
        }
        if (has(Event::Waits) && has(Event::Coherent)) order_.note_atomic_poll(first_byte(pattern_.lanes));
        if (has(Event::Waits)) return order_.note_wait(wave_);
        raise_to(stamps_.read_by, launch_order_.operation().serial);
        look(found, stamps_.reads, stamps_.read_by);
        for (word_ = 0; word_ < pattern_.words; ++word_) leave_read(found[word_]);
    }

    void write(const u64* changing, const Row* values) {
        if (!has(Event::Atomic | Event::Coherent)) order_.note_plain_store(wave_);
        raise_to(stamps_.written_by, launch_order_.operation().serial);
        Row found[4];
        if (look(found, stamps_.reads, stamps_.read_by))
            for (word_ = 0; word_ < pattern_.words; ++word_)
                each_event(found[word_], changing[word_] & overlapping(found[word_]), [&](const Event& event, bool several, u64 lanes) {
                    if (!races(event, lanes, found[word_]) && several && is_alone(event))
                        report(nullptr, Verdict::Unordered, lanes, found[word_]);
                });
        look(found, stamps_.writes, stamps_.written_by);
        for (word_ = 0; word_ < pattern_.words; ++word_) {
            if (has(Event::Atomic))
                leave_atomic(found[word_], changing[word_]);
            else
                leave_store(found[word_], changing[word_], values[word_]);
        }
        if (own_ && pattern_.bytes < 4 && (pattern_.lanes & (pattern_.lanes - 1)) == 0 && *changing != 0)
            launch_order_.note_small_store(first_byte(pattern_.lanes), *own_ | bytes_[lowest_bit(pattern_.lanes)]);
        if (!has(Event::Atomic)) return;
        if (instruction_.result.present()) hear_host();
        if (instruction_.role() == Role::Poll || instruction_.role() == Role::Arrival) order_.note_wait(wave_);
        // The next atomic replaces this one's stamp, but whoever sees that has seen this one too.
        if (own_) launch_order_.publish(launch_order_.history().event_of(*own_));
    }

private:
    bool has(unsigned any) const { return (traits_ & any) != 0; }
    Bytes plane(const Pages& pages, unsigned word) const {
        return {pages.data() + span_.start + size_t{4} * word, u32(round_up(span_.bytes.size, 4))};
    }

    const u8* first_byte(u64 lanes) const { return span_.bytes.data + pattern_.offsets[lowest_bit(lanes)]; }

    // For the lanes whose stamp a store to the rest of the word has replaced.
    void recall_small_stores(Row& found) const {
        each_bit(live(found) & ~overlapping(found),
                 [&](unsigned lane) { found[lane] = launch_order_.small_store_at(first_byte(u64{1} << lane)); });
    }

    // Says whether any of the allocation's stamps may count. Only then does it fetch them.
    bool look(Row* found, const Pages& pages, const std::atomic<u64>& latest) const {
        if (latest.load(std::memory_order_relaxed) < launch_order_.first_serial()) return false;
        gather(found, plane(pages, 0), {aligned_, pattern_.lanes, 4, pattern_.words});
        return true;
    }

    template <class Test>
    u64 where(Test test) const {
        return pattern_.lanes & lanes_where(reach_, test);
    }
    u64 live(const Row& found) const {
        return where([&, horizon = horizon_](size_t lane) { return stamp::since(found[lane], horizon); });
    }
    u64 overlapping(const Row& found) const {
        return where([&, horizon = horizon_](size_t lane) { return stamp::since(found[lane] & (bytes_[lane] | ~stamp::bytes), horizon); });
    }

    // Calls once for each event and flag that these lanes have found.
    template <class Each>
    void each_event(const Row& found, u64 lanes, Each each) const {
        while (lanes != 0) {
            const u32 key = found[lowest_bit(lanes)] & ~stamp::bytes;
            const u64 alike = lanes & where([&](size_t lane) { return (found[lane] & ~stamp::bytes) == key; });
            each(launch_order_.history().event_of(key), (key & stamp::flag) != 0, alike);
            lanes &= ~alike;
        }
    }

    // The host may pass on what another workgroup gave it, as it does with the packets of a hostcall.
    void hear_host() const {
        if (!span_.allocation->device_only && launch_order_.operation().talks) order_.observe_all(wave_);
    }

    // Whether nothing can have ordered other workgroups' accesses of this launch before this one.
    bool is_alone(const Event& event) const { return launch_order_.owns(event) && !order_.has_observed(wave_); }

    bool races(const Event& event, u64 lanes, const Row& found) const {
        const Verdict verdict = order_.judge(wave_, event, !has(Event::Writes | Event::Coherent));
        if (verdict == Verdict::Ordered || may_both_be_atomic(traits_, event.traits, order_.is_own(event))) return false;
        report(&event, verdict, lanes, found);
        return true;
    }

    // `lanes` get this access's stamp, with the bytes and flags in `extra`.
    void leave(const Pages& pages, const Row& found, u64 lanes, const Row& extra) {
        if (lanes == 0) return;
        if (!own_) own_ = order_.record(wave_, instruction_, traits_);
        Row fresh;
        each_lane(reach_, [&, own = *own_](size_t lane) { fresh[lane] = own | bytes_[lane] | extra[lane]; });
        if (pattern_.bytes < 4) join_neighbours(fresh, lanes);
        lanes &= where([&](size_t lane) { return fresh[lane] != found[lane]; }) | (pattern_.bytes < 4 ? lanes : 0);
        put(pages, fresh, lanes);
    }

    void put(const Pages& pages, const Row& stamps, u64 lanes) const {
        if (lanes != 0) scatter(plane(pages, word_), &stamps, {aligned_, lanes, 4, 1});
    }

    // Of the lanes that share a word, the last one's stamp stays. It takes the bytes of those just before it.
    void join_neighbours(Row& fresh, u64 lanes) const {
        constexpr unsigned before = 3;
        u32 places[before + max_lanes] = {};
        u32 stamps[before + max_lanes] = {};
        Row active;
        expand(active, lanes);
        each_lane(reach_, [&](size_t lane) {
            places[before + lane] = aligned_[lane];
            stamps[before + lane] = fresh[lane] & active[lane];
        });
        for (size_t back = 0; back < before; ++back)
            each_lane(reach_, [&](size_t lane) {
                const u32 other = stamps[back + lane];
                fresh[lane] |= other & all_or_none((places[back + lane] == aligned_[lane]) & ((other ^ fresh[lane]) <= stamp::bytes));
            });
    }

    void keep_bytes(Row& extra, const Row& found, u64 lanes) const {
        Row chosen;
        expand(chosen, lanes);
        each_lane(reach_, [&](size_t lane) { extra[lane] |= found[lane] & stamp::bytes & chosen[lane]; });
    }

    void leave_read(const Row& found) {
        u64 lanes = pattern_.lanes;
        // Most reads of a product find this.
        if (const u64 first = launch_order_.operation().first_event; !order_.has_observed(wave_)) {
            const u32 start = first > launch_order_.horizon() ? stamp::of(first) : horizon_;
            lanes &= ~where([&](size_t lane) { return stamp::since(found[lane], start) & ((found[lane] & stamp::several) != 0); });
            if (lanes == 0) return;
        }
        Row extra;
        fill(extra, 0, reach_);
        each_event(found, lanes & live(found), [&](const Event& event, bool several, u64 alike) {
            if (order_.judge(wave_, event, false) == Verdict::Ordered) {
                if (order_.is_fresh(wave_, event) && event.traits == traits_) keep_bytes(extra, found, alike);
                return;
            }
            // Of two reads in no order, the first stays: a write is more likely to follow the second.
            const u64 shared = alike & overlapping(found);
            lanes &= has(Event::Coherent) ? ~alike : ~shared;
            if (several || !launch_order_.owns(event) || order_.is_own(event) || (traits_ | event.traits) != 0) return;
            // With threads, a later workgroup may come first.
            const bool replaces = event.workgroup > u32(group_.index());
            if (replaces && !own_) own_ = order_.record(wave_, instruction_, traits_);
            Row marked;
            each_lane(reach_, [&, own = own_.value_or(0)](size_t lane) {
                marked[lane] = (replaces ? own : found[lane] & ~stamp::bytes) | stamp::several | (found[lane] & bytes_[lane]);
            });
            put(stamps_.reads, marked, shared);
        });
        leave(stamps_.reads, found, lanes, extra);
    }

    // A store leaves its stamp before its value. So another thread's may be about to make this one change nothing.
    u64 still_changing(const Event& event, u64 lanes, const Row& values) const {
        if (!launch_order_.owns(event) || order_.is_own(event) || order_.judge(wave_, event, false) == Verdict::Ordered) return lanes;
        for (bool may_come = true; may_come && lanes != 0;) {
            may_come = group_.launch().give_time_to(event.workgroup);
            Row now[4];
            gather(now, span_.bytes, pattern_);
            lanes &= where([&](size_t lane) { return ((now[word_][lane] ^ values[lane]) & u32(low_bits(8 * pattern_.bytes))) != 0; });
        }
        return lanes;
    }

    // Storing the value that is there races only with a write of another value.
    void leave_store(const Row& found, u64 changing, const Row& values) {
        u64 lanes = pattern_.lanes;
        u64 repeating = 0;
        Row extra;
        expand(extra, ~changing);
        each_lane(reach_, [&](size_t lane) { extra[lane] &= stamp::unchanged; });
        each_event(found, live(found), [&](const Event& event, bool unchanged, u64 alike) {
            if (order_.is_fresh(wave_, event) && !unchanged) keep_bytes(extra, found, alike & changing);
            u64 meeting = alike & changing & overlapping(found);
            if (meeting != 0) meeting = still_changing(event, meeting, values);
            if (meeting != 0 && !(order_.is_own(event) && order_.polls_beside(first_byte(meeting)))) races(event, meeting, found);
            if (unchanged || (alike & ~changing) == 0) return;
            // A change says more, so its stamp stays, unless it is of the past.
            const bool ordered = order_.judge(wave_, event, false) == Verdict::Ordered;
            if (!ordered || launch_order_.owns(event)) lanes &= ~alike | changing;
            if (!ordered && order_.is_own(event) && !event.has(Event::Repeats | Event::Atomic))
                repeating |= alike & ~changing & overlapping(found);
        });
        if (repeating != 0) {
            Row stamps;
            const u32 own = order_.record(wave_, instruction_, traits_ | Event::Repeats);
            each_lane(reach_, [&](size_t lane) { stamps[lane] = own | (found[lane] & bytes_[lane]); });
            put(stamps_.writes, stamps, repeating);
        }
        // In one wave, the lanes that change a word win.
        leave(stamps_.writes, found, lanes & ~changing, extra);
        leave(stamps_.writes, found, lanes & changing, extra);
    }

    void leave_atomic(const Row& found, u64 changing) {
        each_event(found, overlapping(found), [&](Event& event, bool unchanged, u64 alike) {
            if ((alike & changing) != 0 && races(event, alike & changing, found)) return;
            // Later atomics race with a store beneath this one, so it moves to where they look for reads.
            if (!event.has(Event::Atomic) && (alike & changing) != 0) {
                Row moved;
                each_lane(reach_, [&](size_t lane) { moved[lane] = found[lane] & ~stamp::flag; });
                raise_to(stamps_.read_by, launch_order_.operation().serial);
                put(stamps_.reads, moved, alike & changing);
            }
            if (unchanged) return;
            if (instruction_.result.present())
                order_.observe(wave_, event);
            else if (launch_order_.owns(event) && (event.has(Event::Atomic) || !order_.is_own(event)))
                launch_order_.publish(event);
        });
        leave(stamps_.writes, found, changing, zeros);
    }

    // Threads decide which side comes first, so a finding is always at the read, or else at the later workgroup's write.
    Finding finding_of(const Event* event, const Operation* rival, Verdict verdict, u64 lanes, u64 offset) const {
        Finding finding{Fault::GlobalRace, wave_.spot(instruction_, lanes), "", {}, span_.allocation->location(offset)};
        if (event != nullptr) finding.other = spot_of(*event, rival);
        if (rival != nullptr) {
            finding.detail = race_between_operations(finding.at.writes, offset, *rival, *event);
            return finding;
        }
        Spot other = finding.other.value_or(Spot{});
        if (event != nullptr && finding.at.writes && (!other.writes || other.workgroup > finding.at.workgroup)) {
            std::swap(finding.at, other);
            finding.other = other;
        }
        const char* const theirs = other.writes ? "writes" : "reads";
        const char* const lack = verdict == Verdict::NotReleased   ? ", with no release fence before its flag"
                                 : verdict == Verdict::NotAcquired ? ". No acquire fence follows the read of its flag"
                                                                   : "";
        finding.detail = format("%s offset %#lx of an allocation, which ", finding.at.writes ? "writes" : "reads", offset) +
                         (event != nullptr && order_.is_own(*event) ? format("wave %u %s with no barrier between", other.wave, theirs)
                                                                    : format("another workgroup %s in the same launch%s", theirs, lack));
        return finding;
    }

    // With no event, the other side is a read by some other workgroup.
    void report(const Event* event, Verdict verdict, u64 lanes, const Row& found) const {
        Launch& launch = group_.launch();
        const bool within = event == nullptr || launch_order_.owns(*event);
        const Operation* const rival = within ? nullptr : launch_order_.rival_of(*event);
        if ((within ? launch.is_chore() : rival == nullptr) || group_.findings().has(Fault::GlobalRace, instruction_.address)) return;
        const auto offset_of = [&](unsigned lane) { return pattern_.offsets[lane] + size_t{4} * word_; };
        Finding finding = finding_of(event, rival, verdict, lanes, span_.start + offset_of(lowest_bit(lanes)));
        if (event != nullptr && order_.is_own(*event) && has(Event::Writes) && event->has(Event::Writes))
            finding.possible_flag = first_byte(lanes);

        // A trial can follow only a read of this launch, and the stamps of a word that is not aligned do not tell all of its bytes.
        const bool writes = has(Event::Writes);
        const bool is_certain = (writes && (!within || (event != nullptr && event->has(Event::Writes)))) ||
                                (lanes & where([&](size_t lane) { return (pattern_.offsets[lane] & 3) + pattern_.bytes > 4; })) != 0;
        if (is_certain) return group_.report(finding);
        RacingWord racing{nullptr, 0, writes ? group_.index() : within ? event->workgroup : RacingWord::nobody};
        if (event != nullptr && order_.is_own(*event)) racing.wave = writes ? wave_.index : event->wave;
        std::vector<RacingWord> words;
        each_bit(lanes, [&](unsigned lane) {
            racing.word = span_.bytes.data + (offset_of(lane) & ~size_t{3});
            racing.bytes = writes ? bytes_[lane] : found[lane] & stamp::bytes;
            words.push_back(racing);
        });
        if (!launch.suspects().add(finding, words)) group_.report(finding);
    }

    const Wave& wave_;
    const Instruction& instruction_;
    const Span& span_;
    const Pattern& pattern_;
    Workgroup& group_;
    GroupOrder& order_;
    OperationOrder& launch_order_;
    Stamps& stamps_;
    const u32 horizon_;
    const unsigned reach_;
    const u8 traits_;
    unsigned word_ = 0;
    std::optional<u32> own_;
    Row aligned_;
    Row bytes_;
};

// The stamps of a run of bytes.
class Run {
public:
    Run(const Allocation& allocation, u64 first, u64 end) : allocation_(allocation), first_(first), end_(end) {}

    // The first of them that nothing orders before this operation.
    template <class RivalOf>
    std::optional<Finding> find_race(const History& history, u64 first_event, bool writes, RivalOf rival_of) const {
        const std::optional<Finding> found = find_among(true, history, stamp::of(first_event), writes, rival_of);
        return found || !writes ? found : find_among(false, history, stamp::of(first_event), writes, rival_of);
    }

    void leave(const OperationOrder& order, u32 own, bool writes) const {
        Stamps& stamps = *allocation_.stamps;
        raise_to(writes ? stamps.written_by : stamps.read_by, order.operation().serial);
        u32* const words = words_of(writes ? stamps.writes : stamps.reads);
        if (writes || !order.has_rivals()) {
            std::fill(words + first_ / 4, words + (end_ + 3) / 4, own | stamp::bytes);
            for (const u64 word : {first_ / 4, (end_ - 1) / 4}) words[word] = own | bytes_of(word);
            return;
        }
        // Of two reads in no order, the first stays.
        const u32 horizon = stamp::of(order.horizon());
        u32 last = 0;
        bool stays = false;
        for (u64 word = first_ / 4; 4 * word < end_; ++word) {
            if (std::exchange(last, words[word]) != words[word])
                stays = stamp::since(last, horizon) && order.rival_of(order.history().event_of(last)) != nullptr;
            if (!stays) words[word] = own | bytes_of(word);
        }
    }

private:
    template <class RivalOf>
    std::optional<Finding> find_among(bool among_writes, const History& history, u32 horizon, bool writes, RivalOf rival_of) const {
        const u32* const found = words_of(among_writes ? allocation_.stamps->writes : allocation_.stamps->reads);
        u32 cleared = 0;
        for (u64 word = first_ / 4; 4 * word < end_; ++word) {
            const u32 each = found[word] & (bytes_of(word) | ~stamp::bytes);
            if (each == cleared || !stamp::since(each, horizon)) continue;
            cleared = each;
            const Event& event = history.event_of(each);
            const Operation* rival = rival_of(event);
            if (rival == nullptr || (among_writes && !writes && (each & stamp::unchanged) != 0)) continue;
            const u64 offset = 4 * word + lowest_bit(each);
            return Finding{Fault::GlobalRace,
                           {0, 0, 0, {}, writes},
                           race_between_operations(writes, offset, *rival, event),
                           spot_of(event, rival),
                           allocation_.location(offset)};
        }
        return {};
    }

    static u32* words_of(const Pages& pages) { return reinterpret_cast<u32*>(pages.data()); }
    u32 bytes_of(u64 word) const {
        return u32(low_bits(unsigned(std::min<u64>(end_ - 4 * word, 4))) & ~low_bits(unsigned(first_ - std::min(first_, 4 * word))));
    }

    const Allocation& allocation_;
    const u64 first_;
    const u64 end_;
};

[[noreturn]] void refuse(const Device& device, const Operation& operation, const Finding& race) {
    tell(device.options, operation.report_of(race));
    throw Error(GFXEMU_FINDING, operation.name + " " + race.detail);
}

}  // namespace

void stamp_read(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern) {
    if (span.has_stamps()) Visit(wave, instruction, span, pattern).read();
}

void stamp_write(const Wave& wave, const Instruction& instruction, const Span& span, const Pattern& pattern, const u64* changing,
                 const Row* values) {
    if (span.has_stamps()) Visit(wave, instruction, span, pattern).write(changing, values);
}

void stamp_access(Device& device, const gfxemu_access& access) {
    if (!device.checked() || access.operation == 0 || device.options.is_ordered == nullptr) return;
    const auto operation = std::make_shared<Operation>();
    operation->id = access.operation;
    operation->name = access.name;
    const OperationOrder order(device.history, operation, device.options);
    const bool writes = access.writes != 0;
    const u32 own = stamp::of(device.history.reserve(1));
    Event& event = device.history.event_of(own) = {};
    event.operation = u16(operation->serial);
    event.traits = writes ? Event::Writes : 0;

    std::optional<Finding> race;
    device.memory.each_part(access.address, access.size, [&](const Allocation& allocation, u64 first, u64 end) {
        const Run run(allocation, first, end);
        const Stamps& stamps = *allocation.stamps;
        // A kernel may watch for a copy.
        const auto rival_of = [&](const Event& event) { return event.traits == Event::Coherent ? nullptr : order.rival_of(event); };
        if (order.has_rivals() && !race && std::max<u64>(stamps.written_by, stamps.read_by) >= order.first_serial())
            race = run.find_race(device.history, order.horizon(), writes, rival_of);
        run.leave(order, own, writes);
    });
    if (race) refuse(device, *operation, *race);
}

void meet_last_launch(Device& device, const gfxemu_access& access) {
    const Operation* const launch = device.history.last();
    if (!device.checked() || launch == nullptr || launch->id != access.operation || launch->talks) return;
    // What the kernel does atomically, the other may too.
    const auto rival_of = [&](const Event& event) {
        return event.operation == u16(launch->serial) && !event.has(Event::Atomic | Event::Coherent | Event::Waits) ? launch : nullptr;
    };
    Operation other;
    other.name = access.name;
    device.memory.each_part(access.address, access.size, [&](const Allocation& allocation, u64 first, u64 end) {
        const u64 first_event = std::max(launch->first_event, device.history.oldest());
        if (const auto race = Run(allocation, first, end).find_race(device.history, first_event, access.writes != 0, rival_of))
            refuse(device, other, *race);
    });
}

}  // namespace gfxemu
