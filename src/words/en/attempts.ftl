## What came of an attempt

logged = logged
