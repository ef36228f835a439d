"""The HTML report and the editor, which share the front end in page/."""
