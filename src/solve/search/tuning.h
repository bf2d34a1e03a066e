/* The constants that trade time against the quality of plans and bounds. No proof depends on any of
 * them. They were chosen on the families of tests/bench; compare.py shows what a change does. Work
 * is in steps of about a nanosecond. What a loop's turn costs in steps stands beside that loop. */
#ifndef PLACER_SOLVE_SEARCH_TUNING_H
#define PLACER_SOLVE_SEARCH_TUNING_H

/* ---- Around every method ---- */

#define MANY_SERVICES 5000 /* With more, a valid plan at once is worth more than a better one. */
/* Milliseconds for each service, of the passes that cannot be stopped on a very large instance: */
#define ENDING_MS 2e-4             /* the final check, for which the search leaves time; */
#define POLYNOMIAL_START_MS 1.5e-4 /* sorting, or laying out a fixed order; */
#define SEARCH_START_MS 8e-4       /* a ranked first plan, and a first bound. */
#define ENTRIES_PER_SERVICE 64     /* So many costs or edges take as long as one service. */
#define PROGRESS_INTERVAL_MS 3     /* The least time between two reports. */
#define PROGRESS_SEARCH_SHARE 20   /* The search gets this many times as long as a report took. */
#define LEAST_TIE_WORK 200000      /* Breaking a tie of periods may take this much work, */
#define LEAST_WEB_TIE_WORK 500000  /* or this much where money or vendors make ties usual, */
#define TIE_SHARE 4                /* plus one part in this many of the search's. */
#define ORDER_TIE_WORK 3000000     /* A given order gets enough for labels on a hundred services, */
#define TIE_WORK_PER_CELL 100      /* and for the plain programs on any number. */
#define GREEDY_ORDER_WORK                                                                          \
    30000000                      /* The first steps of the greedy conditional order matter most. */
#define TIE_ROUNDS 6              /* It doubles so often at most, while it gains. */
#define MOST_SEARCHED_LIMITS 16   /* An explanation of the cost solves again for so many. */
#define CUTS_WORK_PER_CELL 2000   /* For cutting one order under limits on money. */
#define FRONTIER_MOST_SHARES 16   /* A point's search gets at least this share of what is left, */
#define FRONTIER_SHARE_GROWTH 4   /* and this many times more in each later pass. */
#define DIAGNOSIS_WORK 300000000  /* A reason is worth a third of a second, after a refutation. */
#define SPEED_SAMPLES 256         /* Services enough to fit the speeds to, */
#define SPEED_SAMPLED_COSTS 32768 /* unless their costs would take over a millisecond. */
#define MOST_IDLE_ROUNDS 5        /* Without progress, once memory is too short for a proof. */
#define MOST_EFFORT (UINT64_C(1) << 33) /* Rounds stop doubling at some seconds each. */

/* ---- Trials of a target, and the processors' weights ---- */

#define TRIAL_CLOSED_AT_START 0.03     /* So that one which has closed nothing may go on. */
#define TRIAL_PATIENCE 6               /* One may cost this many times all the work before it. */
#define TRIAL_COST_GROWTH 2.2          /* So all the earlier ones cost less than the last. */
#define TRIAL_SMALL_WORK_PER_CELL 3000 /* Costs below this are noise. */
#define WEIGHT_FIRST_STEP 0.3 /* As a logarithm. The fitted speeds are about this far off, */
#define WEIGHT_STEP_AFTER_SAMPLE 0.02 /* and the weights of a sample this far. */
#define WEIGHT_SAMPLE 2000            /* Services. */
#define WEIGHT_STALLS 6               /* Rounds without a gain before the step is halved. */
#define WEIGHT_LEAST_STEP 0.01        /* Over n: a smaller one moves no service. */

/* ---- Fixed order ---- */

#define FIXED_CHEAP_STEPS 30 /* For each service: a dearer trial is worth tighter bands. */
#define EVEN_PAIRS 20000     /* Of cuts, that a pass for even loads may try, in about 0.1 ms; */
#define EVEN_LAST_PASSES 3   /* on the finest grid, where a further pass moves little. */

/* ---- Latency ---- */

#define DESCENT_SERVICES_PER_START 50   /* Small instances are proved sooner than restarted. */
#define LATTICE_NEGLIGIBLE 1e-7         /* Of the latency: well inside the optimal gap. */
#define LATTICE_POSITIONS_PER_SERVICE 4 /* A coarse first lattice rules out most cells cheaply, */
#define LATTICE_MOST_FIRST_CELLS 3e7    /* and is solved in some tens of milliseconds at most. */
#define LATTICE_MOST_SLOTS (1 << 18)    /* With more, no lattice is both quick and fine enough. */
#define LATTICE_FEW_SERVICES 24         /* The beam can manage these without a lattice. */
#define ASCENT_FIRST_STEP 1.5           /* The first step aims a little past closing the gap. */
#define ASCENT_LEAST_STEP 1e-9          /* This and the next two are relative to the latency. */
#define ASCENT_MOST_STEP 100
#define ASCENT_LEAST_SIZE 1e-9  /* Lets a service that sees no rows move its multiplier. */
#define ASCENT_MEMORY_SCALE 0.7 /* How far these multipliers move, against a service's that */
#define ASCENT_COUNT_SCALE 0.05 /* (min_services is usually a few services) */
#define ASCENT_TIME_SCALE 2     /* took the whole latency. */
/* Fractions of the gap between a node's bound and the best plan: */
#define NODE_CONVERGED 0.05      /* a climb that expects to gain less than this ends early, */
#define NODE_UNFINISHED 0.6      /* and one that expects more than this goes on for longer; */
#define NODE_FAST_RISE 0.7       /* a round that gained this much is followed by another, */
#define NODE_SLOW_RISE 0.1       /* and so is an unfinished one that gained this much; */
#define NODE_BRANCH_ERROR 1.2    /* rounding loss that calls for a finer lattice below the root, */
#define NODE_ROOT_ERROR 0.6      /* at the root, */
#define NODE_SPLIT_ERROR 0.15    /* and before it is split, as refining would smear the cuts. */
#define NODE_EDGE_SPLIT 0.05     /* A broken edge of `after` that gains this much is split first, */
#define NODE_SIZE_SPLIT 0.15     /* then a size factor that hides this much, and then a band. */
#define NODE_LEAST_TRIALS 3      /* Of multipliers in a climb: fewer planes predict nothing. */
#define NODE_BRANCH_TRIALS 6     /* A child starts from its parent's, and needs fewer */
#define NODE_ROOT_TRIALS 10      /* than the root. */
#define NODE_MOST_TRIALS 40      /* As many as the bundle holds. */
#define NODE_TRIALS_PER_REPAIR 8 /* Neighbouring paths lead to the same plan. */
#define NODE_LEAST_WIDTH 8       /* A narrower beam finds nothing. */
#define NODE_MOST_BEAM_STATES 2e7 /* Summed over the steps, which bounds the trail's memory. */
#define NODE_SHORTCUT_SERVICES 7  /* With so few free, the beam gets room for every set. */

/* ---- Period. A grain is the share of a processor's time that a usual service takes. ---- */

#define FLUID_RESOLUTION 1e-4       /* Far finer than the fluid bound is tight. */
#define PERIOD_STUCK_GAP 1e-3       /* So near a period that it cannot rule out, the method ends. */
#define PERIOD_QUICK_SEARCHES 60    /* Enough to bisect down to rounding. */
#define PERIOD_SHORTEST_ROUND 30000 /* Short rounds answer a quick search at once, */
#define PERIOD_LONGEST_ROUND 4000000 /* and long ones pay for starting threads. */
#define FILL_WORK_PER_CELL 1000      /* A try at filling gets about what some relaxations cost, */
#define MOST_FILL_WASTE                                                                            \
    1.5                             /* and tries that fail at most this many times their total.    \
                                     */
#define TIGHTENING_LEAST_GAIN 0.3   /* Of the mean: a window that may gain less is passed over. */
#define TIGHTENING_LEAST_CHORDS 0.1 /* Of the excess: with less hidden, no round begins, */
#define TIGHTENING_MOST_LEFT 0.9    /* nor after one that left more than this of it. */
#define BRANCH_LATER_WEIGHT 0.6    /* For each processor: filling gains most from the early ones. */
#define BRANCH_LEADER_WEIGHT 10    /* Filling cannot do without the transfers that it allows. */
#define BRANCH_IDLE_MULTIPLIER 0.3 /* One with none may gain one as other windows close. */
#define BRANCH_NARROWEST_WINDOW 0.01 /* The chord of a narrower one is as good as exact. */
#define TRANSFER_LEAST 0.01     /* Of the leader's cost: a smaller transfer is not worth a sort. */
#define TRANSFER_PASSES 4       /* Level a chain of a few services closely enough. */
#define MOVES_HOTTEST 0.1       /* In grains: forgets most of a plan. */
#define MOVES_COLDEST 0.003     /* In grains: accepts next to nothing worse. */
#define MOVES_AIM_BELOW 0.06    /* In grains under the best period, to keep up a pull. */
#define MOVES_SLACK_WEIGHT 0.35 /* Time to spare counts too: it lets a processor take more. */
#define MOVES_WEIGHT_RATE 0.04  /* Of an overrunning processor's weight, in a run of 10 ms. */
#define MOVES_MISFIT_FALL 0.1   /* So a processor's memory is overfull about a tenth of the time, */
#define MOVES_LATENCY_FALL 1    /* and the latency too long half of it. */
#define MOVES_SHORT_RUN 1000    /* Steps for each cell: each move is tried a few times. */
#define MOVES_SHORT_HEAT 0.1    /* Mends the plan given, and keeps its outline. */
#define MOVES_PAUSE 6           /* Times a short run's length, after one that gained nothing. */
#define MOVES_ROAMING 3         /* Of 16 moves, these try any processor at all, */
#define MOVES_ONE_WAY 3         /* and these send nothing back: most good moves are swaps. */
#define PRIMAL_FIRST_AIM 0.03   /* In grains under the best period, for the beam. */
#define PRIMAL_AIM_AFTER_WIN 1.3          /* It grows slowly, as a loss wastes a whole turn, */
#define PRIMAL_AIM_AFTER_LOSS 0.4         /* shrinks fast, */
#define PRIMAL_LEAST_AIM 0.001            /* and is drawn afresh from here. */
#define PRIMAL_TURN_GROWTH 1.15           /* So that a turn of fitting length ends by any limit, */
#define PRIMAL_GROWING_TURNS 28           /* up to 50 times the first. */
#define PRIMAL_POLISHING_HEAT 0.2         /* Keeps the plan's outline. */
#define PERIOD_BEAM_FEWEST_CELLS 200      /* Below this the tree finds the plans sooner. */
#define PERIOD_BEAM_WINDOW_SERVICES 4     /* A window reaches so many services to each side, */
#define PERIOD_BEAM_REACH_PER_EXCESS 3    /* or further when the plan has far to travel, */
#define PERIOD_BEAM_FURTHEST_REACH 0.3    /* as long as the chord stays near the curve. */
#define PERIOD_BEAM_LOOSE_GRAINS 2        /* With more to spare, rounding is as good as packing. */
#define PERIOD_BEAM_OVERDRAFT 3           /* Times the reduced cost that a plan can have. */
#define PERIOD_BEAM_FIRST_ALLOWANCE 0.004 /* Of a processor's share of that; it then doubles. */
#define PERIOD_BEAM_NARROWEST 4           /* Prefixes, and one more */
#define PERIOD_BEAM_WORK_PER_PREFIX 60000 /* for this much work at each level. */
#define PERIOD_BEAM_MARKS 500             /* Loads within 1/500 of a period count as alike. */

/* ---- Makespan ---- */

#define MAKESPAN_FIRST_EFFORT 100000   /* Settles the easy instances in the first round. */
#define MAKESPAN_WEIGHT_ROUNDS 400     /* Every later step rests on the weights, */
#define MAKESPAN_WEIGHT_WORK 200000000 /* so they may take long. */
#define MAKESPAN_ROUGH_ROUNDS 25       /* Enough for a greedy plan within a tenth. */
#define COUNTING_RESOLUTION 1e-8       /* This bound is often the optimum itself. */
#define GREEDY_PENALTY 4           /* For each unit of overload, against 1 for a unit of size. */
#define GREEDY_EARLY_CELLS 10000   /* With more, the weights take over a millisecond. */
#define PACKING_FEW_JOBS 60        /* With more, bin completion seldom finishes. */
#define PAIRS_STEPS_PER_MACHINE 40 /* Between two draws of the aim. */
#define PATTERN_ROUND 3            /* Column generation waits until the easy ways have failed. */
#define PATTERN_RESOLUTION 1e-5    /* About what its grid of sizes resolves. */
#define DIVE_FEW_JOBS 50           /* These are left to bin completion, */
#define DIVE_PACKING_WORK 200000   /* which ends soon or not at all. */
#define DIVE_SETBACKS 6            /* After so many, a fresh dive has better odds. */
#define KNAPSACK_ROOT_STEPS 40     /* Subgradient steps: many where the whole tree profits, */
#define KNAPSACK_NODE_STEPS 5      /* and few from the parent's multipliers. */
#define KNAPSACK_STALLS 4          /* Steps without a gain before their length is halved. */
#define CHAINS_AIM 0.15            /* Of the way from the best plan to the bound. */
#define CHAINS_HEAT 0.6            /* Of a usual job's extra cost at its second choice, */
#define CHAINS_COOLING 0.2         /* falling to this share. */
#define CHAINS_PENALTY_RISE 1.03   /* So a machine is overloaded */
#define CHAINS_PENALTY_FALL 0.997  /* about a tenth of the time. */
#define LNS_LEAST_EFFORT 10000     /* For each job; with less, no neighbourhood is solved. */
#define LNS_ATTEMPTS 10            /* At least, in a round. */
#define LNS_GROWTH 1.06            /* So about one neighbourhood in three */
#define LNS_SHRINKAGE 0.88         /* is too large to finish. */

/* ---- The general search ---- */

#define GENERAL_FIRST_EFFORT 250000    /* A first cooling, in a quarter of a millisecond. */
#define GENERAL_TABLED_COSTS (1 << 19) /* A larger table would not stay in the cache. */
#define GENERAL_WEIGHT_ROUNDS 60       /* The completion bounds need only rough weights, */
#define GENERAL_WEIGHT_WORK 1500000    /* and need them soon. */
#define LIMIT_ROUNDS 200       /* Multipliers on limits start from 0, and need more rounds, */
#define LIMIT_WORK 10000000    /* and more time. */
#define LIMIT_FIRST_STEP 0.4   /* Of the bound, shared among the processors. */
#define LIMIT_STEP_DECAY 0.975 /* So the last steps are under a hundredth of the first. */
#define LAGRANGIAN_FIRST_STEP                                                                      \
    0.2                             /* The same with the latency method, whose plans jump further. \
                                     */
#define LAGRANGIAN_STALLS 5         /* Rounds without a gain before the step is halved, */
#define LAGRANGIAN_LEAST_STEP 0.002 /* down to this. */
#define LAGRANGIAN_SMALL_ROUND                                                                     \
    6                       /* On few services, it waits until the sweeps have had their chance. */
#define LAGRANGIAN_GAP 1e-4 /* Of each weighted sum: far less than the limits lose. */
#define LAGRANGIAN_WORK_PER_CELL 20000 /* Enough for nearly all of them. */
#define COUNTS_MOST 600 /* Lists of counts: with more, the labels' own choice is quicker. */
#define COUNTS_MOST_PROCESSORS 16  /* More would have too many, */
#define COUNTS_LISTING_WORK 200000 /* as would a list that takes longer than this. */
#define COUNTS_SHARE 24 /* Times a round's effort: where they are few, they settle it soonest. */
#define COUNTS_MOST_REFUTED 16384     /* Some seconds of trials. */
#define TARGETS_MOST_CELLS 1000       /* With more, a second holds too few trials to be of use. */
#define TARGETS_MOST_LISTS 1e7        /* With more, the first target alone takes seconds. */
#define TARGETS_LEAST_EFFORT 48000000 /* The other bounds settle the easy instances sooner. */
#define TARGET_SHARE 0.2              /* Of the gap: a target left unfinished gains nothing. */
#define TARGET_LEAST_STEP 0.0025      /* Of the period. */
#define CUTS_SHARE 0.4       /* Of the trials' work: more Benders cuts would save less than that. */
#define CUTS_MOST 512        /* Every list of counts that survives is held against them all. */
#define CUTS_WEIGHT_STEPS 40 /* Towards the weights of a cut, which need not be the best. */
#define CUTS_WEIGHT_STEP 0.15   /* The first, for a processor with twice the work that fits. */
#define CUTS_MARGIN 0.003       /* To spare, as the next plan found will be a little quicker. */
#define RULES_SHARE 24          /* Times a round's effort, for a quicker method. */
#define CALLS_SHARE 6           /* With remote services it gets less, as it finds few plans, */
#define CALLS_BACKOFF 2         /* and this much less after each turn that gained nothing, */
#define CALLS_FIRST_ROUND 5     /* from this round on. */
#define RULES_SMALL_ROUNDS 2    /* After so many on few services, it gets what the sweeps get. */
#define RULES_DENSE_SHARE 0.35  /* With more that both lead and follow, it gets only the effort. */
#define FIRST_FIT_BISECTIONS 10 /* Annealing gains more than a finer target would. */
#define FIRST_FIT_PATIENCE 1.2  /* A service waits for its best place if here is so much dearer. */
#define FIRST_FIT_BRIEF_CELLS (1 << 19) /* One pass over so many takes a few milliseconds. */
#define FOREST_ROUNDS 6                 /* Later choices of parents seldom raise the bound. */
#define SETS_FEW_SERVICES 12      /* The search over sets ends before anything else would pay, */
#define SETS_FEW_WIDTH 16         /* though a narrow sweep must find it a plan first. */
#define SETS_FEW_LAST_WIDTH 128   /* A wider one costs a good part of an exhaustive sweep, */
#define SETS_FEW_FULL_WIDTH 65536 /* for which this has room. */
#define SETS_FEW_TABLES_FACTOR                                                                     \
    4 /* A period takes several sweeps, so dearer tables pay at once.                              \
       */
#define SETS_BUDGETED_LOADS_WORK 3000000 /* For 12 services on 6 processors, and 16 replicas. */
#define SETS_MOST_SPARE 32               /* Those tables also take time for each pair of counts. */
#define SETS_SMALL_SERVICES 32           /* It is likely to finish, */
#define SETS_SMALL_SHARE 6               /* and gets this many times the effort, */
#define SETS_SMALL_WIDTH 16              /* from this width. */
#define SETS_EARLY_WORK 3000000          /* A sweep this cheap need not wait for its round. */
#define SETS_CHEAP_TABLES 400000         /* Exact tables that take no more are made at once, */
#define SETS_TABLES_WORTH 10             /* A quicker method gets as long as so many of them, */
#define SETS_LEAST_TURN 500000           /* and this much more, before it hands over. */
#define SETS_TABLED_WIDTH 256      /* and leave so few labels that the width starts again here. */
#define SETS_BISECTED_GAP 0.03     /* Few labels lie within this of the least period. */
#define SETS_COUNTS_PER_WIDTH 4    /* Counts of replicas that one label may try. */
#define SETS_MOST_WIDTH (1 << 24)  /* A wider one would take gigabytes for each layer. */
#define DEAR_ROWS_WORK 1000000     /* For the table of one sum: about a millisecond. */
#define COVER_SLOPE_RATIO 0.85     /* Lines this far apart lose a thousandth or so of the area. */
#define COVER_SLOPES 120           /* They then span eight orders of magnitude, */
#define COVER_USUAL_SLOPES 40      /* though this many is usual, */
#define COVER_NEGLIGIBLE 1e-3      /* as they end at this share of the mean volume. */
#define COVER_PENALTY 0.5          /* Of the method of multipliers. */
#define COVER_LEAST_PASSES 4       /* For each line: with fewer it is worse than a label's bound, */
#define COVER_MOST_PASSES 64       /* and more gain under a thousandth. */
#define SEQUENCE_HEATS 0.2, 1, 3   /* In turn: to polish, to move on, to start afresh. */
#define SEQUENCE_PERIOD_HEAT 0.3   /* Of one service's share of the value, */
#define SEQUENCE_LATENCY_HEAT 0.2  /* which a move changes by about that much. */
#define SEQUENCE_COOLING 0.03      /* The last temperature over the first. */
#define SEQUENCE_REPLICA_ODDS 32   /* One move in so many is of a replica: few such are kept. */
#define SEQUENCE_STAGES 8          /* The stand-in for the period sharpens in so many steps. */
#define SEQUENCE_PENALTY_RATE 0.15 /* Keeps the walk near the border of the valid plans. */

#endif
