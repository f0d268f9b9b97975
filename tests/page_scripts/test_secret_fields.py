"""Which fields are secret, by their markup in a page and by their names in a record."""

import pytest

from horizon.capture.secret_names import secrecy_of

SECRECY = """
import { holdsCredential, holdsPassword, isSecret } from "./secrets/secret_fields.js";
export function run(field) {
  if (isSecret(field)) return "hidden from agents";
  if (holdsPassword(field)) return "password";
  return holdsCredential(field) ? "code" : "ordinary";
}
"""

AFTER_SHOW_PASSWORD = """
import { isSecret } from "./secrets/secret_fields.js";
export function run(field) {
  isSecret(field);
  field.type = "text";
  return isSecret(field);
}
"""

PASSWORDS = "password passwd Password newPassword user[password] password2 password_confirmation login-passwd"
CODES = """
    passcode otp totp OTP login_otp pin card-pin user.pin one_time_code onetimecode verification_code verificationCode
    security-code securitycode auth_code authCode mfa_code 2fa-code otp_code
"""
CODES_IN_A_PAGE = "2fa mfa otp_1 pin-2 passwort one-time sms_code smsCode"
SECRETS_IN_A_RECORD = "cvv cvc recovery_code backupCode mfaCode token api_key client_secret pwd session_id"
ORDINARY = """
    email user name search q shipping spinner opinion pinned footprint hotpot passenger passport compass bypass
    postcode zip_code promo_code country-code barcode author authority security_question sms time timezone keyword
"""


def test_a_name_makes_a_field_secret_but_hides_no_value_from_agents(table):
    names = {
        "password": PASSWORDS,
        "code": f"{CODES} {CODES_IN_A_PAGE}",
        "ordinary": f"{ORDINARY} {SECRETS_IN_A_RECORD}",
    }
    cases = [
        (f'<input {attribute}="{name}">', secrecy)
        for secrecy, some in names.items()
        for name in some.split()
        for attribute in ("name", "id")
    ]
    table(SECRECY, cases)


def test_a_type_or_an_autocomplete_token_makes_a_field_secret(table):
    cases = [
        ("<input type=password>", "hidden from agents"),
        ("<input type=PASSWORD name=email>", "hidden from agents"),
        ("<input autocomplete=current-password>", "hidden from agents"),
        ("<input autocomplete='section-a new-password'>", "hidden from agents"),
        ("<input autocomplete=one-time-code>", "code"),
        ("<input autocomplete=username>", "ordinary"),
        ("<input autocomplete=postal-code>", "ordinary"),
        ("<textarea name=password></textarea>", "password"),
        ("<input type=tel name=password>", "password"),
        ("<input placeholder='Search for a password'>", "ordinary"),
    ]
    table(SECRECY, cases)


def test_a_field_with_a_code_or_a_card_is_private(table):
    cases = [
        ("<input autocomplete=cc-number value='4111 1111'>", True),
        ("<input autocomplete=cc-csc value=737>", True),
        ("<input name=cardNumber type=tel value=4>", True),
        ("<input id=a value=481516><label for=a>Verification code</label>", True),
        ("<input aria-label='One-time code' value=481516>", True),
        ("<input maxlength=1 value=4><input maxlength=1><input maxlength=1><input maxlength=1 name=otp>", True),
        ("<input aria-label='One-time donation' value=50>", False),
        ("<input aria-label='Name on card' value=Ada>", False),
        ("<input name=pan type=range value=30>", False),
        ("<input name=order_number value=4111111111111111>", False),
    ]
    table('import { isPrivate } from "./secrets/secret_fields.js";\nexport const run = isPrivate;', cases)


def test_a_password_stays_secret_once_it_is_shown(table):
    table(AFTER_SHOW_PASSWORD, [("<input type=password>", True), ("<input type=email>", False)])


@pytest.mark.parametrize(
    ("names", "is_masked"),
    [(f"{PASSWORDS} {CODES} {SECRETS_IN_A_RECORD}", True), (ORDINARY, False)],
    ids=["secret", "ordinary"],
)
def test_a_record_masks_a_value_by_its_name(names, is_masked):
    kinds = {name: (secrecy_of(name) or [None])[0] for name in names.split()}
    assert [name for name, kind in kinds.items() if (kind in ("numeric", "secret")) != is_masked] == []
