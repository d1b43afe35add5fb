## What needs a decision

decisions-title = What needs a decision
decided-title = Junk and cancelled
decisions-nothing = Nothing needs a decision. No lead is held, failed or stuck, and no refused request is kept.
decisions-none-here = Nothing is left here.
decisions-no-match = Nothing here matches. Try a part of a word.
decisions-searched = Only what the search found is shown and counted.
decisions-search-lost = The search is no longer remembered, so all rows are shown.
end-search = End the search
search-in-group = Search in this group
search-in-groups = Search in these groups
search-in = Search in: { $group }
rows-shown = Shown: { $shown } of { $count }
first-rows = From the start
only-counted-lede = Nothing of these requests could be kept, so there is nothing to decide.
group-held = { $count } held
group-held-match = { $count } held as likely junk
group-held-flood = { $count } held in a flood
group-held-repeat = { $count } held as { $count ->
        [one] a repeat
       *[other] repeats
    }
group-cancelled = { $destination }: { $count } cancelled
group-junk = { $count } marked as junk
group-refused = { $form }: { $count } refused
advice-held = Nobody has got these, because { $why }. Release the real ones, and mark the rest as junk.
advice-repeat = Each says the same as an earlier lead. Mark them as junk, unless one is to be sent again.
advice-failed = These did not reach this destination. Retry them once the cause is gone.
advice-pending = These go by themselves as soon as they can.
advice-paused = This destination is paused in the configuration. These go by themselves once `paused` is removed there.
advice-removed = This destination is no longer configured. Open a lead to send it elsewhere, then cancel it here.
advice-cancelled = Retry puts these back in the queue.
advice-junk = Release takes the mark off, and sends what was never delivered.

## A group's buttons: for one row, and for all the rest

decide-release = Release
decide-retry = Retry
decide-junk = Junk
decide-cancel = Cancel
decide-accept = Accept as a lead
decide-remove = Remove…
rest-at-once = All the rest ({ $count }):
rest-found = All that were found ({ $count }):
rest-release = Release the rest…
rest-retry = Retry the rest…
rest-junk = Mark the rest as junk…
rest-cancel = Cancel the rest…
rest-accept = Accept the rest…
rest-remove = Remove the rest…

## Asking first

ask-release = Release { leads }?
ask-retry = Retry { deliveries }?
ask-junk = Mark { leads } as junk?
ask-cancel = Cancel { deliveries }?
ask-accept = Accept { requests }?
ask-remove = Remove { requests }?
ask-only-found = Only those that this search found:
ask-no = No, go back
yes-release = Yes, release { $count }
yes-retry = Yes, retry { $count }
yes-junk = Yes, mark { $count } as junk
yes-cancel = Yes, cancel { $count }
yes-accept = Yes, accept { $count }
yes-remove = Yes, remove { $count }
undo-sending = They will be sent, and you cannot undo what has been sent. Whatever still waits can be cancelled on the
    page “{ decisions-title }”.
undo-junk = Nothing is sent or erased. To undo it, open “{ decided-title }” at the foot of the page
    “{ decisions-title }”, and release them. They are then sent.
undo-cancel = They will not be sent to this destination, and nothing is erased. To undo it, open “{ decided-title }” at
    the foot of the page “{ decisions-title }”, and retry them.
undo-remove = You cannot undo this. A lead among them can no longer be recovered.

## A lead's page, and what a button did

lead-is-held = This lead is held. Release sends it to all its destinations, and Junk to none.
done-queued-paused = Queued { deliveries } for { $name }. That destination is paused, so nothing is sent yet.
done-already-queued = Nothing was done: this lead already waits for { $name }.
done-nothing-paused = Nothing was done: { $name } is paused in the configuration.
done-nothing-ticked = Nothing was done, because nothing was ticked.
decision-is-not-offered = this cannot be done to these rows; load the page again
done-group-grew = Nothing was done, because more rows have joined this group since you were asked. Look at it again.
resend-unmarks = A resend takes the junk mark off { leads }.
resend-is-skipped = The destination's `when` is false for { leads }, so it will skip { it-or-them }.

## More advice

likeliest-first = The likeliest real ones come first: those with a valid phone number, no link, and a message that no other
    lead here has.
advice-undecided = These wait until their form is put right in the configuration.
advice-accept = These are correctly signed. Accept them, and have their cause put right, or more will come.
advice-unreadable = These cannot be read as leads. Unless a row names a limit to raise, find each in the OctaForms panel and add
    it by hand.
advice-in-steps = These do not become leads by themselves. Once the cause in their row is put right, they can be accepted here.
