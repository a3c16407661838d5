"""`grade export`: write an autograder for Gradescope, or a pack for students.

An autograder is a zip from which Gradescope builds a container image. It holds a copy of this
package, the problems with their answers, the settings, and two scripts: `setup.sh` builds the
image, and `run_autograder` grades one submission. A student pack is a copy of a pack without its
solutions, generators and hidden cases.

- `gradescope.py` and `student.py` write the exports, on the teacher's machine. Start reading there.
- `autograder.py` and `schedule.py` run later, in Gradescope's container.
- `settings.py` is what the first side tells the second.

On both sides, all of this runs in the judge's process.
"""
