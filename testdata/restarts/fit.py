import os
import time

if not os.path.exists("fit.txt"):
    with open("fit.txt", "w") as out:
        for step in range(10):
            print(step, file=out, flush=True)
            time.sleep(9)
