"""A prefix in S3 or a compatible store. Credentials and the endpoint come from boto3's usual places."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import boto3
from botocore import exceptions
from botocore.config import Config

from oncosift.errors import InputError, ServiceError

_CAUSES = {
    "NoSuchBucket": "the bucket does not exist. Create it, or correct the path",
    "InvalidBucketName": "that is not a valid bucket name. Correct the path",
    "AccessDenied": "access is denied. Allow s3:GetObject, s3:PutObject, s3:DeleteObject and s3:ListBucket",
    "InvalidAccessKeyId": "the access key is unknown. Check AWS_ACCESS_KEY_ID and AWS_ENDPOINT_URL",
    "SignatureDoesNotMatch": "the secret key is wrong. Check AWS_SECRET_ACCESS_KEY",
}


@lru_cache(maxsize=4)
def _client(*cache_key: object) -> Any:
    config = Config(
        retries={"mode": "standard", "total_max_attempts": int(os.environ.get("AWS_MAX_ATTEMPTS", 5))},
        connect_timeout=5,
        read_timeout=30,
        max_pool_connections=32,
        # Some compatible stores reject the default checksums; our own records carry theirs.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    try:
        return boto3.Session().client("s3", config=config)
    except ValueError:
        raise InputError(
            "The S3 endpoint is not a URL. Write AWS_ENDPOINT_URL as http://HOST:PORT."
        ) from None


class S3Store:
    def __init__(self, root: str) -> None:
        self.root = root.rstrip("/")
        self._bucket, _, prefix = self.root.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix}/" if prefix else ""
        with self._explained("", "open"):
            # A client serves one process and one set of credentials.
            self._s3 = _client(
                os.getpid(), *(item for item in os.environ.items() if item[0].startswith("AWS_"))
            )

    @contextmanager
    def _explained(self, name: str, doing: str) -> Iterator[None]:
        failure = f"Cannot {doing} {self.root}/{name}"
        try:
            yield
        except exceptions.ClientError as error:
            code = error.response.get("Error", {}).get("Code")
            if code in _CAUSES:
                raise InputError(f"{failure}: {_CAUSES[code]}.") from None
            raise ServiceError(f"{failure}: S3 answered {code}. Retry later.") from None
        except (exceptions.ParamValidationError, exceptions.ProfileNotFound) as error:
            raise InputError(f"{failure}: {error}") from None
        except exceptions.NoCredentialsError:
            raise ServiceError(
                f"{failure}: no AWS credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
                "or give the job a role."
            ) from None
        except exceptions.BotoCoreError as error:
            raise ServiceError(
                f"{failure}: S3 cannot be reached ({type(error).__name__}). "
                "Check AWS_ENDPOINT_URL, or retry later."
            ) from None

    def read(self, name: str) -> bytes | None:
        with self._explained(name, "read"):
            try:
                return self._s3.get_object(Bucket=self._bucket, Key=self._prefix + name)["Body"].read()
            except self._s3.exceptions.NoSuchKey:
                return None

    def write(self, name: str, content: bytes) -> None:
        with self._explained(name, "write"):
            self._s3.put_object(Bucket=self._bucket, Key=self._prefix + name, Body=content)

    def delete(self, name: str) -> None:
        with self._explained(name, "delete"):
            self._s3.delete_object(Bucket=self._bucket, Key=self._prefix + name)
