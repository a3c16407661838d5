"""`grade practice`: a local web page with a problem's statement, an editor and feedback.

- A *draft* is the learner's file for one problem, `<slug>.py`, in the folder where the command was
  started. The page saves it as they type, and another editor may change it at any time.
- The *secret* is a random string that begins the path of every private URL. It keeps the machine's
  other users out.
- A *ticket* is a random string that can be exchanged, once, for the URL that holds the secret.
- A *picture* is a problem's optional chart, with a slider that moves through several inputs.

All of this package's Python runs in the judge's process, and `static/` runs in the browser. The
learner's code and a problem's `picture.py` run in children.

Start reading at `app.py`, and then `api.py`. In the browser, start at `static/problem.js`.
"""
