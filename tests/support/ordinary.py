"""A sign-in page for a browser's ordinary window, with no person to work it."""

# It refuses a driven browser. In any other it signs in, and closes its window.
SIGN_IN = """<script>
if (navigator.webdriver) document.write(`<h1>Have ${document.cookie.split('; ').sort()} and ${localStorage.user}</h1>`);
else {
  document.cookie = 'session=yes';
  localStorage.user = 'me';
  fetch('{other}/elsewhere', {mode: 'no-cors'}).catch(() => {}).then(close);
}</script>"""
